import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

/** Counts what is in use, by key, against a limit. */
export const makeGauge = () => {
  const used = new Map<string, number>()
  const move = (key: string, by: number) => {
    const now = (used.get(key) ?? 0) + by
    if (now === 0) used.delete(key)
    else used.set(key, now)
  }
  /** Takes the amount until the scope closes. False, with nothing taken, if that would pass the limit. */
  return (key: string, limit: number, amount = 1): Effect.Effect<boolean, never, Scope.Scope> =>
    Effect.acquireRelease(
      Effect.sync(() => {
        const fits = (used.get(key) ?? 0) + amount <= limit
        if (fits) move(key, amount)
        return fits
      }),
      (fits) => Effect.sync(() => (fits ? move(key, -amount) : undefined)),
    )
}

export type Gauge = ReturnType<typeof makeGauge>
