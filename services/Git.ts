import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Refused } from "./Policy.ts"
import type { StartFailed } from "./Process.ts"
import { Sandbox } from "./Sandbox.ts"

export class GitError extends Data.TaggedError("GitError")<{ readonly message: string }> {}

/** A folder in a repository, by default the working directory. Paths, given and returned, start from it. */
export interface At {
  readonly path?: string | undefined
}

/** Names, never patterns. One string is one name if there is such a file, and otherwise names parted by spaces. */
export type GitPaths = string | ReadonlyArray<string>

export interface Selection extends At {
  readonly paths?: GitPaths | undefined
}

export interface Change {
  readonly path: string
  /** Git's letter: A, M, D, R, C or T. */
  readonly status: string
  readonly from?: string
}

export interface Status {
  /** Absent on a detached HEAD. */
  readonly branch: string | undefined
  readonly upstream?: { readonly name: string; readonly ahead: number; readonly behind: number } | undefined
  readonly staged: ReadonlyArray<Change>
  readonly unstaged: ReadonlyArray<Change>
  readonly untracked: ReadonlyArray<string>
  readonly conflicted: ReadonlyArray<string>
}

export interface Commit {
  readonly hash: string
  readonly author: string
  readonly email: string
  readonly date: string
  readonly subject: string
}

export interface Branch {
  readonly name: string
  readonly current: boolean
}

export interface Worktree {
  /** Absolute. */
  readonly path: string
  readonly branch: string | undefined
}

export interface StashOptions extends Selection {
  readonly message?: string | undefined
  readonly keepIndex?: boolean | undefined
  readonly includeUntracked?: boolean | undefined
}

type Result<A> = Effect.Effect<A, GitError | Refused | StartFailed>
type Revision = { readonly revision?: string | undefined }
type Target = { readonly target: string }

/** Reads run nothing that a repository configures. Writes run its hooks and filters in the sandbox, and give git's report. */
export class Git extends Context.Tag("chela/Git")<
  Git,
  {
    readonly status: (request: Selection) => Result<Status>
    readonly diff: (request: Selection & Revision & { readonly cached?: boolean | undefined }) => Result<string>
    readonly log: (request: Selection & Revision & { readonly limit: number }) => Result<ReadonlyArray<Commit>>
    readonly branches: (request: At) => Result<ReadonlyArray<Branch>>
    /** Their messages, newest first. */
    readonly stashes: (request: At) => Result<ReadonlyArray<string>>
    /** `omitted` counts those that are gone, or that the caller may not read. */
    readonly worktrees: (request: At) => Result<{ readonly listed: ReadonlyArray<Worktree>; readonly omitted: number }>

    readonly add: (request: At & { readonly paths: GitPaths }) => Result<string>
    /** With `paths`, commits those as they are on disk and leaves all else staged. */
    readonly commit: (request: Selection & { readonly message: string }) => Result<string>
    readonly checkout: (
      request: At & { readonly branch: string; readonly create?: boolean | undefined },
    ) => Result<string>
    readonly stash: (request: StashOptions) => Result<string>
    readonly unstash: (request: At & { readonly action: "pop" | "drop"; readonly index: number }) => Result<string>
    readonly addWorktree: (
      request: At & Target & { readonly branch?: string | undefined; readonly create?: boolean | undefined },
    ) => Result<string>
    readonly removeWorktree: (request: At & Target) => Result<string>
    readonly pruneWorktrees: (request: At) => Result<string>
  }
>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [Sandbox]
}
