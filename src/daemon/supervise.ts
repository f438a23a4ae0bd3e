import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { isPaused } from "../../layers/backup/paused.ts"
import { messageOf } from "../../services/causes.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Daemon, type Health, type Resident } from "./Daemon.ts"
import { asSingleton, elsewhere } from "./singleton.ts"

const backoff = Schedule.exponential("1 second").pipe(
  Schedule.union(Schedule.spaced("1 minute")),
  Schedule.resetAfter("10 minutes"),
)

/** Keeps a resident running until the daemon begins to stop. */
export const supervise = Effect.fnUntraced(function* ({ name, actsAlone, isSingleton, run }: Resident) {
  const { home, health, stopping, scope } = yield* Daemon
  const { redact } = yield* Redactor
  const report = ({ state, detail }: Health) => void health.set(name, { state, detail: detail && redact(detail) })

  const attempt = Effect.gen(function* () {
    while (actsAlone && isPaused(home)) {
      report({ state: "paused", detail: 'Until "chela backup resume".' })
      yield* Effect.sleep("2 seconds")
    }
    report({ state: "ok" })
    const current = yield* Effect.scopeWith((parent) => Scope.fork(parent, parent.strategy))
    yield* Effect.catchAllCause(Scope.extend(run(report), current), (cause) => {
      const detail = messageOf(Cause.squash(cause))
      report({ state: "failing", detail })
      return Effect.logError(`${name} failed, and starts again: ${detail}`).pipe(
        Effect.andThen(Scope.close(current, Exit.failCause(cause))),
        Effect.andThen(Effect.fail(detail)),
      )
    })
  })

  const kept = Effect.ignore(Effect.retry(attempt, backoff))
  const inTurn = isSingleton ? asSingleton(name, kept, () => report(elsewhere)) : kept

  report({ state: "starting" })
  yield* Effect.forkIn(Effect.raceFirst(Scope.extend(inTurn, scope), stopping.await), scope)
})
