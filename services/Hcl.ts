import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class HclError extends Data.TaggedError("HclError")<{ readonly message: string }> {}

/** Terraform's language. A service, because its parser is an optional package that loads itself from disk. */
export class Hcl extends Context.Tag("chela/Hcl")<
  Hcl,
  {
    /** As Terraform's JSON syntax has it: an expression is a string in `${}`. */
    readonly parse: (name: string, text: string) => Effect.Effect<unknown, HclError>
  }
>() {
  static readonly serviceKind = "request"
}
