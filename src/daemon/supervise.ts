import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { isPaused } from "../../layers/backup/paused.ts"
import { Cluster } from "../../layers/cluster/Cluster.ts"
import { Redactor } from "../../services/Redactor.ts"
import { describeCause } from "../tool/describeCause.ts"
import { Daemon, type Health, type Resident } from "./Daemon.ts"

const backoff = Schedule.exponential("1 second").pipe(
  Schedule.union(Schedule.spaced("1 minute")),
  Schedule.resetAfter("10 minutes"),
)

/** Keeps a resident running until the daemon begins to stop. */
export const supervise = Effect.fnUntraced(function* ({ name, actsAlone, isSingleton, run }: Resident) {
  const { home, health, stopping, isStopping, scope } = yield* Daemon
  const { redact } = yield* Redactor
  const report = ({ state, detail }: Health) => void health.set(name, { state, detail: detail && redact(detail) })

  const cluster = isSingleton && Option.getOrUndefined(yield* Effect.serviceOption(Cluster))
  let own: Scope.CloseableScope | undefined

  const attempt = Effect.gen(function* () {
    while (actsAlone && isPaused(home)) {
      report({ state: "paused", detail: 'Until "chela backup resume".' })
      yield* Effect.sleep("2 seconds")
    }
    report({ state: "ok" })
    const current = (own = yield* Scope.fork(scope, scope.strategy))
    yield* Effect.catchAllCause(Scope.extend(run(report), current), (cause) => {
      const detail = describeCause(Cause.squash(cause))
      report({ state: "failing", detail })
      return Effect.logError(`${name} failed, and starts again: ${detail}`).pipe(
        Effect.andThen(Scope.close(current, Exit.failCause(cause))),
        Effect.andThen(Effect.fail(detail)),
      )
    })
  })

  const kept = Effect.ignore(Effect.retry(attempt, backoff))
  const standBy = Effect.suspend(() => {
    report({ state: "ok", detail: "Another node runs it." })
    return own && !isStopping() ? Scope.close(own, Exit.void) : Effect.void
  })
  const inTurn = ({ singleton }: Cluster["Type"]) =>
    standBy.pipe(
      Effect.andThen(singleton(name, Effect.ensuring(Effect.andThen(kept, Effect.never), standBy))),
      Effect.andThen(Effect.never),
      Effect.scoped,
    )

  report({ state: "starting" })
  yield* Effect.forkIn(Effect.raceFirst(cluster ? inTurn(cluster) : kept, stopping.await), scope)
})
