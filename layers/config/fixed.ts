import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Generation } from "../../services/config/Section.ts"
import { type ConfigError, ConfigGeneration } from "../../services/ConfigGeneration.ts"

/** Nothing is loaded to check an empty config, which keeps it off the start-up path. */
export const checked = (
  values: Generation["values"],
  source: string,
): Effect.Effect<Generation["values"], ConfigError> =>
  Object.keys(values).length === 0
    ? Effect.succeed(values)
    : Effect.flatMap(
        Effect.promise(() => import("./validate.ts")),
        ({ validate }) => validate(values, source),
      )

/** A config that is given once and never changes. */
export const layer = (values: Generation["values"]): Layer.Layer<ConfigGeneration, ConfigError> =>
  Layer.effect(
    ConfigGeneration,
    Effect.map(checked(values, "config"), () => {
      const current = Effect.succeed({ id: 1, values })
      return { current: () => current }
    }),
  )
