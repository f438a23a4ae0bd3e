import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Approvals, Sessions } from "../../src/index.ts"

/** Leaves every answer to `Sessions.answer`, as a daemon does. */
export const answeredLater = Layer.succeed(Approvals, { ask: () => Effect.never, isUnwatched: true })

/** Needs the live clock. */
export const firstParked = Effect.gen(function* () {
  for (;;) {
    const [call] = yield* (yield* Sessions).parked()
    if (call) return call
    yield* Effect.sleep(5)
  }
})

/** Starts some work, and stops the runtime under it once a call has parked. */
export const untilShutdown = <R, E>(work: Effect.Effect<unknown, unknown, R>, layer: Layer.Layer<R | Sessions, E>) =>
  Effect.provide(Effect.andThen(Effect.forkDaemon(Effect.ignore(work)), firstParked), layer)
