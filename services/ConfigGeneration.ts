import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Generation } from "./config/Section.ts"

export class ConfigError extends Data.TaggedError("ConfigError")<{ readonly message: string }> {}

/** The live config. */
export class ConfigGeneration extends Context.Tag("chela/ConfigGeneration")<
  ConfigGeneration,
  {
    readonly current: () => Effect.Effect<Generation>
  }
>() {
  static readonly serviceKind = "host"
}
