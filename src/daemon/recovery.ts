import * as Effect from "effect/Effect"
import { Agents } from "../../services/Agents.ts"
import { Sessions } from "../../services/Sessions.ts"
import type { Resident } from "./Daemon.ts"

/** Tells parents of the children that a stopped process lost, and acts on the mail that has waited. */
export const recovery: Resident = {
  name: "recovery",
  actsAlone: true,
  run: Effect.fnUntraced(function* () {
    yield* (yield* Agents).recover()
    yield* (yield* Sessions).recover()
  }),
}
