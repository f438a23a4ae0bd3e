import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { Probe } from "../../../services/Probe.ts"
import { described, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { board, boardOf, gates, hex } from "./boards.ts"

const ramStart = "0x20000000"
const peripheralsStart = 0x4000_0000
const Address = Schema.String.pipe(Schema.pattern(/^0[xX][\da-fA-F]{1,8}$/))

export default Tool.make({
  name: "hardware_memory_read",
  description: "Read a connected microcontroller board's memory as a hex dump.",
  input: Schema.Struct({
    board,
    address: Schema.optional(described(Address, `Default: ${ramStart}`)),
    length: Schema.optional(described(Whole(1, 256), "Default: 128")),
  }),
  needs: [AgentConfig, Probe],
  gates,
  repeatable: true,
  consent: ({ address = ramStart, length = 128 }) =>
    Number(address) + length > peripheralsStart ? `Read ${address}, where reading a register can change it` : undefined,
  run: ({ address = ramStart, length = 128, ...input }) =>
    Effect.gen(function* () {
      const bytes = yield* (yield* Probe).read(yield* boardOf(input.board), Number(address), length)
      const rows = Arr.chunksOf(
        Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")),
        16,
      )
      return rows.map((row, index) => `${hex(Number(address) + index * 16)}  ${row.join(" ")}`).join("\n")
    }),
})
