import * as Context from "effect/Context"

/** Stands where a secret was. Text that gained one must never be written back over the original. */
export const mask = "[REDACTED]"

export class Redactor extends Context.Tag("chela/Redactor")<
  Redactor,
  {
    readonly redact: (text: string) => string
    /** Masks this exact value from now on. */
    readonly hide: (secret: string) => void
  }
>() {
  static readonly serviceKind = "host"
}
