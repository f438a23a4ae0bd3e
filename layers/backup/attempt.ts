import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { HomeDataError } from "../../services/HomeData.ts"

export const problem = (message: string): HomeDataError => new HomeDataError({ message })

export const hasCode = (error: unknown, code: RegExp): boolean =>
  Predicate.hasProperty(error, "code") && code.test(String(error.code))

/** Work on files runs to its end even if its caller leaves, so nothing is ever half done behind a released lock. */
export const attempt = <A>(action: () => Promise<A> | A): Effect.Effect<A, HomeDataError> =>
  Effect.uninterruptible(
    Effect.tryPromise({
      try: async () => action(),
      catch: (cause) =>
        cause instanceof HomeDataError ? cause : problem(cause instanceof Error ? cause.message : String(cause)),
    }),
  )
