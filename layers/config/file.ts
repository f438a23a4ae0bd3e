import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { ConfigError, ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { checked } from "./fixed.ts"

const read = (path: string) =>
  Effect.tryPromise({
    try: async () => (await import("smol-toml")).parse(new TextDecoder().decode(readFileSync(path))),
    catch: (cause) =>
      new ConfigError({ message: `${path}: ${cause instanceof Error ? cause.message : String(cause)}` }),
  })

/** The `config.toml` of a home. */
export const layer = (home: string): Layer.Layer<ConfigGeneration, ConfigError> =>
  Layer.effect(
    ConfigGeneration,
    Effect.gen(function* () {
      const path = join(home, "config.toml")
      const current = Effect.succeed({ id: 1, values: yield* checked(existsSync(path) ? yield* read(path) : {}, path) })
      return { current: () => current }
    }),
  )
