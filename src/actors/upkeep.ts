import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { Actors } from "../../services/Actors.ts"
import { Agents } from "../../services/Agents.ts"
import { Grants } from "../../services/Grants.ts"
import { Jobs } from "../../services/Jobs.ts"
import { Journal } from "../../services/Journal.ts"
import { SessionFiles } from "../../services/SessionFiles.ts"
import { Spills } from "../../services/Spills.ts"
import { Session, Tend } from "./sessionMessages.ts"

// These are the operator's. They are in no service, so that no tool can reach them.

const tend = (id: string, action: Tend["action"]) =>
  Effect.flatMap(Actors, (actors) => actors.ask(Session, id, new Tend({ action })))

/** Drops what was kept for a conversation outside its journal, and gives the ids of its children. */
const forgetBelongings = Effect.fnUntraced(function* (id: string) {
  const grants = yield* Grants
  for (const grant of yield* grants.list()) {
    if (grant.scope === "chat" && grant.place === id) yield* grants.revoke(grant.id)
  }
  yield* (yield* Spills).forget(id)
  return yield* (yield* Agents).forget(id)
})

/** The model starts afresh under the same id. The journal keeps what was said. */
export const resetSession = (id: string) => Effect.asVoid(Effect.andThen(tend(id, "reset"), forgetBelongings(id)))

/** Lets another process open a session that has no turn here. */
export const releaseSession = (id: string) => tend(id, "unload")

const erase = Effect.fnUntraced(function* (id: string) {
  yield* releaseSession(id)
  yield* (yield* Journal).remove(id)
  yield* (yield* Jobs).forget(id)
  yield* (yield* SessionFiles).forget(id)
})

/** Erases a conversation and its subagents' sessions. Receipts and the day's spending stay. */
export const deleteSession = Effect.fnUntraced(function* (id: string) {
  yield* erase(id)
  for (const child of yield* forgetBelongings(id)) {
    // One that is still at work has been told to stop.
    yield* Effect.retry(erase(child), { times: 50, schedule: Schedule.spaced(100) })
    yield* (yield* Spills).forget(child)
  }
})
