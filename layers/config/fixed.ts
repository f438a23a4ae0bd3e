import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Generation } from "../../services/config/Section.ts"
import { type ConfigError, ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { checked } from "./checked.ts"
import { edited } from "./keys.ts"

/** A config that no file holds. Updates last as long as it does. */
export const make = (values: Generation["values"]): ConfigGeneration["Type"] => {
  let current: Generation = { id: 1, values }
  const writer = Effect.unsafeMakeSemaphore(1)
  return {
    current: () => Effect.sync(() => current),
    update: (change) =>
      Effect.suspend(() => change(current)).pipe(
        Effect.flatMap((edits) => checked(edited(current.values, edits), "config")),
        Effect.map((next) => (current = { id: current.id + 1, values: next })),
        writer.withPermits(1),
      ),
  }
}

export const layer = (values: Generation["values"]): Layer.Layer<ConfigGeneration, ConfigError> =>
  Layer.effect(ConfigGeneration, Effect.map(checked(values, "config"), make))
