import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { PathClaim, Refused } from "./Policy.ts"

export class FileError extends Data.TaggedError("FileError")<{
  readonly reason: "missing" | "wrong_kind" | "too_large" | "read_only" | "changed" | "invalid" | "io"
  readonly message: string
}> {}

export type FileFailure = FileError | Refused

/** `special` is a pipe, socket or device, none of which is ever opened. */
export type FileKind = "file" | "folder" | "special"

export interface FileInfo {
  /** Real and absolute. */
  readonly path: string
  readonly kind: FileKind
  readonly size: number
  /** Differs once the file has changed. Absent where that cannot be promised, as just after a change. */
  readonly version?: string | undefined
}

export interface FolderEntry {
  readonly name: string
  readonly kind: FileKind | "link"
  /** Of files only. */
  readonly size?: number | undefined
}

export interface ListRange {
  /** Entries to skip. */
  readonly skip?: number | undefined
  readonly limit?: number | undefined
}

export interface Listing {
  readonly entries: ReadonlyArray<FolderEntry>
  readonly total: number
}

/** The most that is held in memory at once, unless a read asks for more. */
export const maxFileBytes = 32 * 1024 * 1024

/** Files as bytes, within what the policy allows the current caller. Relative paths start from the workspace. */
export class Workspace extends Context.Tag("chela/Workspace")<
  Workspace,
  {
    /** The real, absolute path, which need not exist. */
    readonly resolve: (path: string, access: PathClaim["access"]) => Effect.Effect<string, Refused>
    readonly stat: (path: string) => Effect.Effect<FileInfo, FileFailure>
    readonly read: (path: string, options?: { readonly maxBytes: number }) => Effect.Effect<Uint8Array, FileFailure>
    /** A file of any size, in constant memory. */
    readonly stream: (path: string) => Effect.Effect<Stream.Stream<Uint8Array, FileError>, FileFailure>
    /** Atomic and queued per file. It creates parents, and keeps the mode, the owner and every link. */
    readonly write: (path: string, content: Uint8Array | string) => Effect.Effect<FileInfo, FileFailure>
    /** A read and a write with no other write between them. `current` is undefined when there is no file yet. */
    readonly update: <A extends { readonly bytes: Uint8Array }, E>(
      path: string,
      change: (current: Uint8Array | undefined) => Effect.Effect<A, E>,
    ) => Effect.Effect<A, E | FileFailure>
    /** Folders first, then by name. Protected entries are left out. */
    readonly list: (path: string, range?: ListRange) => Effect.Effect<Listing, FileFailure>
    /** Removes one file, or a link and not its target. */
    readonly remove: (path: string) => Effect.Effect<void, FileFailure>
  }
>() {
  static readonly serviceKind = "request"
}
