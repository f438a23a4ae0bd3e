import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Program } from "./Exec.ts"
import type { Refused } from "./Policy.ts"
import type { StartFailed } from "./Process.ts"
import type { OwnFiles } from "./Sandbox.ts"
import { Shell } from "./Shell.ts"

export interface TerminalRequest extends Pick<Program, "argv" | "cwd" | "env"> {
  readonly ownFiles: OwnFiles
  readonly lifetimeSecs: number
}

/** Confined programs for a person to work with. Each outlives the call, and Chela too, until its time is up. */
export class Terminals extends Context.Tag("chela/Terminals")<
  Terminals,
  {
    /** Gives the command that attaches to it. */
    readonly open: (request: TerminalRequest) => Effect.Effect<{ readonly attach: string }, Refused | StartFailed>
  }
>() {
  static readonly serviceKind = "request"
  /** Whoever may not have a shell may not have a terminal. */
  static readonly reaches = [Shell]
}
