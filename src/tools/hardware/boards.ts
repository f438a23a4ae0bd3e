import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hardwareConfig } from "../../../services/config/hardware.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { settingsOf } from "../kit/settings.ts"

export const gates = [{ key: "hardware.boards" }]

export const board = Schema.optional(described(Text, "Default: the first in the config"))

export const boardOf = Effect.fnUntraced(function* (wanted: string | undefined) {
  const boards = Object.entries((yield* settingsOf(hardwareConfig)).boards)
  const found = boards.find(([name]) => wanted === undefined || name === wanted)
  if (found) return { name: found[0], ...found[1] }
  return yield* Tool.fail(`There is no such board. There is: ${boards.map(([name]) => name).join(", ")}.`)
})

export const hex = (address: number) => `0x${address.toString(16).padStart(8, "0")}`
