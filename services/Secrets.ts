import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"

export class SecretError extends Data.TaggedError("SecretError")<{
  readonly reason: "missing" | "invalid" | "damaged" | "io"
  readonly message: string
}> {}

/** Prints as `<redacted>`. Take the text with `Redacted.value` only where it is sent. */
export type Secret = Redacted.Redacted

export const isSecretName = (name: string): boolean => /^[A-Za-z_]\w{0,127}$/.test(name)

/** Matches `${NAME}`. */
export const secretReference = /\$\{([A-Za-z_]\w*)\}/g

/**
 * Keys and passwords by name: the environment variable if it is set, else what is stored under that name.
 * Whatever it gives is masked in results from then on. Names come from code or the config, never from the model.
 */
export class Secrets extends Context.Tag("chela/Secrets")<
  Secrets,
  {
    /** Fails with how to set it. */
    readonly get: (name: string) => Effect.Effect<Secret, SecretError>
    /** Undefined when it is not set, or cannot be read. */
    readonly find: (name: string) => Secret | undefined
    /** A value from the config, with each `${NAME}` in it replaced. Any other text is the secret itself. */
    readonly resolve: (value: string) => Effect.Effect<Secret, SecretError>
    /** Stores it encrypted, and on disk before it returns. */
    readonly set: (name: string, secret: Secret) => Effect.Effect<void, SecretError>
    /** False when nothing was stored under the name. */
    readonly remove: (name: string) => Effect.Effect<boolean, SecretError>
    /** The names of what is stored, sorted. */
    readonly list: () => Effect.Effect<ReadonlyArray<string>, SecretError>
  }
>() {
  static readonly serviceKind = "request"
}
