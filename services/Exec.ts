import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Refused } from "./Policy.ts"
import type { Finished, Running, ProcessOptions, StartFailed } from "./Process.ts"
import { Sandbox } from "./Sandbox.ts"

export interface Program extends ProcessOptions {
  /** The program's name or path, then its arguments. No shell reads them. */
  readonly argv: readonly [string, ...Array<string>]
}

/** Confined programs, for a tool that decides itself which one to run. */
export class Exec extends Context.Tag("chela/Exec")<
  Exec,
  {
    readonly run: (program: Program) => Effect.Effect<Finished, Refused | StartFailed>
    readonly start: (program: Program) => Effect.Effect<Running, Refused | StartFailed, Scope.Scope>
  }
>() {
  static readonly serviceKind = "request"
  static readonly reaches = [Sandbox]
}
