import * as Effect from "effect/Effect"
import type { Generation } from "../../services/config/Section.ts"
import type { ConfigError } from "../../services/ConfigGeneration.ts"

/** Start-up loads no schema for an empty config, and no wording for a valid one. */
export const checked = Effect.fnUntraced(function* (
  values: Generation["values"],
  source: string,
  text?: string,
): Effect.fn.Return<Generation["values"], ConfigError> {
  if (Object.keys(values).length === 0) return values
  const problems = (yield* Effect.promise(() => import("./validate.ts"))).problemsOf(values)
  if (problems.length === 0) return values
  return yield* (yield* Effect.promise(() => import("./explain.ts"))).explain(problems, source, text)
})
