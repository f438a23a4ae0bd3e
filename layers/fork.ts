import * as Effect from "effect/Effect"
import type * as Fiber from "effect/Fiber"
import * as Runtime from "effect/Runtime"
import * as RuntimeFlags from "effect/RuntimeFlags"

/** Starts fibers in this context. They keep none of Effect's metrics on fibers, which cost as much as a short one's work. */
export const makeFork: Effect.Effect<<A>(effect: Effect.Effect<A>) => Fiber.RuntimeFiber<A>> = Effect.map(
  Effect.runtime(),
  (runtime) => Runtime.runFork(Runtime.disableRuntimeFlag(runtime, RuntimeFlags.RuntimeMetrics)),
)
