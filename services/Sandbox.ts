import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ProtectedPaths } from "./Policy.ts"
import type { StartFailed } from "./Process.ts"

export type Backend = "bubblewrap" | "seatbelt" | "docker"

export type SandboxStatus =
  | { readonly state: "confined"; readonly backend: Backend }
  /** `missing` means that the config names a sandbox which does not work here, so nothing runs. */
  | { readonly state: "unconfined" | "missing"; readonly reason: string }

export interface Launch {
  readonly argv: readonly [string, ...Array<string>]
  readonly cwd: string
  /** What describes this machine, and so stays out of a container. */
  readonly hostEnv: Readonly<Record<string, string>>
  readonly env: Readonly<Record<string, string>>
  /** A shell command goes to the runtime adapter's container, if there is one. */
  readonly isShell?: boolean | undefined
}

/** Real, absolute paths. All else can be read but not written, apart from temporary folders and package caches. */
export interface Profile extends ProtectedPaths {
  readonly writable: ReadonlyArray<string>
  /** Without the temporary folders and caches, which also starts sooner. */
  readonly isBare?: boolean | undefined
}

/** Where a program keeps its own state. `~/` is the user's home. */
export interface OwnFiles {
  /** Folders, made if need be. */
  readonly writable: ReadonlyArray<string>
  /** One that ends in `/` is made too, for a program that would make it as it starts. */
  readonly readOnly: ReadonlyArray<string>
}

export interface Confined {
  readonly argv: readonly [string, ...Array<string>]
  readonly env: Readonly<Record<string, string>>
  /** The process group to ask to end, where the wrapper would not pass the request on. */
  readonly innerGroup?: ((pid: number) => number | undefined) | undefined
  /** To run once the program has ended. Gives what its reader should be told. */
  readonly afterwards?: (() => Promise<ReadonlyArray<string>>) | undefined
}

/** Confines the programs that tools start, by the current caller's config. */
export class Sandbox extends Context.Tag("chela/Sandbox")<
  Sandbox,
  {
    /** What applies to a shell command. Each backend is probed once. */
    readonly status: () => Effect.Effect<SandboxStatus>
    readonly confine: (launch: Launch, profile: Profile) => Effect.Effect<Confined, StartFailed>
    /** Adds these to the profile of each program that `effect` starts. What is protected stays so. */
    readonly opening: <A, E, R>(files: OwnFiles, effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  }
>() {
  static readonly serviceKind = "host"
}
