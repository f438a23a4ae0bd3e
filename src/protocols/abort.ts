import * as Effect from "effect/Effect"

/** Interrupts the work when the other side cancels its request. */
export const untilAborted = <A, E, R>(work: Effect.Effect<A, E, R>, signal: AbortSignal): Effect.Effect<A, E, R> =>
  Effect.withFiberRuntime((fiber) => {
    if (signal.aborted) return Effect.interrupt
    const stop = () => fiber.unsafeInterruptAsFork(fiber.id())
    signal.addEventListener("abort", stop)
    return Effect.ensuring(
      work,
      Effect.sync(() => signal.removeEventListener("abort", stop)),
    )
  })
