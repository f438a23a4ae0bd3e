import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { At, Commit, GitError } from "./Git.ts"
import type { Refused } from "./Policy.ts"
import type { StartFailed } from "./Process.ts"
import { Sandbox } from "./Sandbox.ts"

export interface PastCommit extends Omit<Commit, "email"> {
  /** `lines` counts those added and those removed. */
  readonly files: ReadonlyArray<{ readonly path: string; readonly lines: number }>
}

export interface HistoryRange extends At {
  /** ISO 8601 times, which the time of committing must lie between. */
  readonly since?: string | undefined
  readonly until?: string | undefined
  readonly limit: number
}

/** What was committed, and nothing else of a repository. */
export class GitHistory extends Context.Tag("chela/GitHistory")<
  GitHistory,
  {
    /** Of the current branch, newest first, without merges. */
    readonly commits: (
      range: HistoryRange,
    ) => Effect.Effect<ReadonlyArray<PastCommit>, GitError | Refused | StartFailed>
  }
>() {
  static readonly serviceKind = "request"
  static readonly reaches = [Sandbox]
}
