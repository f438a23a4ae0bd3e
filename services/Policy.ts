import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { GrantScope } from "./Approvals.ts"
import type { Generation } from "./config/Section.ts"
import type { Principal } from "./Principal.ts"
import type { ToolSpec, Traits } from "./ToolSpec.ts"

export interface PathClaim {
  /** As the caller spelled it. A relative path starts from the working directory. */
  readonly path: string
  readonly access: "read" | "write" | "attach"
  /** Set when the access outlasts the call, so that the prompt says so. */
  readonly lasts?: boolean | undefined
}

export interface CommandClaim {
  readonly command: string
  readonly cwd?: string | undefined
}

/** What a call says it will do, judged before it runs. The services refuse whatever needed asking and was left out. */
export interface Claims {
  readonly traits: Traits
  readonly paths: ReadonlyArray<PathClaim>
  readonly commands: ReadonlyArray<CommandClaim>
  /** An action that a person must agree to, in words that they can judge. */
  readonly consent: string | undefined
}

export type Decision =
  | { readonly verdict: "deny"; readonly reason: string }
  | { readonly verdict: "allow"; readonly reason: string; readonly clears: ReadonlySet<string> }
  | {
      readonly verdict: "ask"
      readonly reason: string
      /** Becomes the call's `Caller.cleared` once approved. */
      readonly clears: ReadonlySet<string>
      /** How an operator would allow this in advance. */
      readonly grant: string
      readonly scopes: ReadonlyArray<GrantScope>
      readonly remember: (scope: GrantScope) => Effect.Effect<void>
    }

export class Refused extends Data.TaggedError("Refused")<{ readonly message: string }> {}

/** Real, absolute paths. Each covers everything below it. */
export interface ProtectedPaths {
  readonly closed: ReadonlyArray<string>
  readonly readOnly: ReadonlyArray<string>
  /** Exceptions within closed folders, such as the conversation's own folder in the home. They may not exist yet. */
  readonly open: ReadonlyArray<string>
}

/** Real, absolute folders that the caller may use without asking. What may be written may also be read. */
export interface Roots {
  readonly read: ReadonlyArray<string>
  readonly write: ReadonlyArray<string>
  /** The conversation's own folder in the home, for files that do not belong in the workspace. */
  readonly session?: string | undefined
}

/** All but `blocks` judge for the current caller. */
export class Policy extends Context.Tag("chela/Policy")<
  Policy,
  {
    /** Why this principal may not have the tool at all, if so. */
    readonly blocks: (spec: ToolSpec, principal: Principal, generation: Generation) => string | undefined
    readonly authorise: (spec: ToolSpec, claims: Claims) => Effect.Effect<Decision>
    /** For a service about to touch a path. Gives the real, absolute path, which is the one to use. */
    readonly enforcePath: (claim: PathClaim) => Effect.Effect<string, Refused>
    /** For a service about to run a shell command. */
    readonly enforceCommand: (claim: CommandClaim) => Effect.Effect<void, Refused>
    /** For a service that walks a tree or confines a program. */
    readonly protectedPaths: () => Effect.Effect<ProtectedPaths>
    readonly roots: () => Effect.Effect<Roots>
    /** Makes a folder that the call may write the conversation's working directory, and one of its roots. */
    readonly changeDirectory: (
      path: string,
    ) => Effect.Effect<{ readonly folder: string; readonly worktrees: string | undefined }, Refused>
  }
>() {
  static readonly serviceKind = "host"
}
