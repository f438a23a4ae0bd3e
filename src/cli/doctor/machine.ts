import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { modelsConfig } from "../../../services/config/models.ts"
import { Models } from "../../../services/Models.ts"
import { Sandbox } from "../../../services/Sandbox.ts"
import { type Check, fail, ok, warn } from "./Check.ts"

export const model: Check = Effect.fnUntraced(function* ({ generation, online }) {
  const resolved = yield* Effect.either((yield* Models).resolve({}, generation))
  if (Either.isLeft(resolved)) return [(modelsConfig.of(generation).main ? fail : warn)(resolved.left.message)]
  const { name, complete } = resolved.right
  if (!online) return [ok(`${name} is set up. "chela doctor --online" tries it.`)]
  yield* complete({ system: "Answer in one word.", messages: [{ role: "user", text: "Ready?" }], tools: [] }, () => {})
  return [ok(`${name} answers.`)]
})

export const sandbox: Check = Effect.fnUntraced(function* () {
  const status = yield* (yield* Sandbox).status()
  if (status.state === "confined") return [ok(`Commands run in ${status.backend}.`)]
  return [
    status.state === "missing"
      ? fail(`No command can run. ${status.reason}`)
      : warn(`Commands run unconfined. ${status.reason}`),
  ]
})
