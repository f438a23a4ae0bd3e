import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { Cluster } from "../../layers/cluster/Cluster.ts"
import { Daemon, type Health } from "./Daemon.ts"

export const elsewhere: Health = { state: "ok", detail: "Another node runs it." }

/**
 * In a cluster, runs `work` on one node at a time, and calls `standBy` whenever that is not this one. What it left in
 * its scope ends when the turn passes, or else after the drain.
 */
export const asSingleton = Effect.fnUntraced(function* <E, R>(
  name: string,
  work: Effect.Effect<unknown, E, R>,
  standBy: () => void,
) {
  const cluster = Option.getOrUndefined(yield* Effect.serviceOption(Cluster))
  if (!cluster) return yield* Effect.asVoid(work)
  const [{ isStopping }, scope, failure] = [yield* Daemon, yield* Effect.scope, yield* Deferred.make<never, E>()]
  const turn = Effect.acquireUseRelease(
    Scope.fork(scope, scope.strategy),
    (own) =>
      Scope.extend(work, own).pipe(
        Effect.catchAllCause((cause) => Deferred.failCause(failure, cause)),
        Effect.andThen(Effect.never),
      ),
    (own) => (isStopping() ? Effect.void : Effect.map(Scope.close(own, Exit.void), standBy)),
  )
  standBy()
  return yield* Effect.scoped(Effect.andThen(cluster.singleton(name, turn), failure))
})
