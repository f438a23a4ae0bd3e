import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { Plugins } from "../layers/plugins/Plugins.ts"
import { pluginSource } from "../layers/plugins/source.ts"

const checkOf = (schema: Readonly<Record<string, unknown>>) =>
  Effect.map(
    Effect.promise(() => import("./tool/jsonSchema.ts")),
    (module) =>
      Either.getOrElse(module.checkOf(schema, "model"), (problem) => () => `The plugin is at fault. ${problem}`),
  )

/** Plugins, with their inputs checked as other JSON Schemas are. */
export const layer = Layer.scoped(
  Plugins,
  Effect.map(pluginSource(checkOf), (sync) => ({ sync })),
)
