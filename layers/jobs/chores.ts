import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { jobsConfig } from "../../services/config/jobs.ts"
import { Journal } from "../../services/Journal.ts"
import { Presence } from "../stores/Presence.ts"
import type { Records } from "./records.ts"
import type { Live } from "./runner.ts"

const lookEveryMs = 1000
const tidyEveryMs = 10 * 60_000

/** Ends the jobs of idle conversations and those cancelled from another process. Gives what to run when a job is added. */
export const startChores = Effect.fnUntraced(function* ({ store, recover }: Records, live: ReadonlyMap<string, Live>) {
  const journal = yield* Journal
  const presence = yield* Presence
  const anyLive = yield* Effect.makeLatch()

  const isIdle = Effect.fnUntraced(function* (job: Live, session: string) {
    const now = yield* Clock.currentTimeMillis
    const isStale = () => now - job.activeAt >= jobsConfig.of(job.caller.generation).idle_secs * 1000
    if (!isStale()) return false
    const last = (yield* journal.events(session)).at(-1)
    const isInTurn = last !== undefined && last.type !== "ended"
    job.activeAt = isInTurn ? now : Math.max(job.activeAt, (yield* journal.find(session))?.updatedAt ?? 0)
    return isStale()
  })

  const look = Effect.gen(function* () {
    if (live.size === 0) return anyLive.unsafeClose()
    // From the back, so that no waiting job starts in the place of one that is ended with it.
    for (const { id, session, cancelling } of (yield* store.unfinished(presence.self)).toReversed()) {
      const job = live.get(id)
      if (job && cancelling) yield* Deferred.succeed(job.stop, "cancelled")
      else if (job && (yield* isIdle(job, session))) yield* Deferred.succeed(job.stop, "reaped")
    }
  })

  const repeat = (chore: Effect.Effect<void>) => chore.pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)
  yield* repeat(anyLive.whenOpen(Effect.delay(Effect.ignoreLogged(look), lookEveryMs)))
  yield* repeat(Effect.delay(Effect.ignoreLogged(recover()), tidyEveryMs))
  return anyLive.open
})
