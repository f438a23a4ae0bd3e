import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Job, JobError } from "./Job.ts"
import type { Refused } from "./Policy.ts"
import type { Finished, Running, ProcessOptions, StartFailed } from "./Process.ts"
import { Sandbox } from "./Sandbox.ts"
import type { StoreError } from "./StoreError.ts"

/** It has no input or environment of its own, since either could change what an approved command does. */
export interface ShellCommand extends Omit<ProcessOptions, "stdin" | "env"> {
  readonly command: string
  /** Outside the sandbox, and with the user's sign-ins. A tool that sets it must state `consent`. */
  readonly unconfined?: boolean | undefined
}

/** Shell commands. A tool must state each in its `commands`, with the same `cwd`. */
export class Shell extends Context.Tag("chela/Shell")<
  Shell,
  {
    readonly run: (command: ShellCommand) => Effect.Effect<Finished, Refused | StartFailed>
    readonly start: (command: ShellCommand) => Effect.Effect<Running, Refused | StartFailed, Scope.Scope>
    /** As one of the conversation's `Jobs`. It has no deadline unless it is given one. */
    readonly background: (
      command: Omit<ShellCommand, "onOutput" | "maxOutputBytes">,
    ) => Effect.Effect<Job, Refused | JobError | StoreError>
  }
>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [Sandbox]
}
