import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StoreError } from "../../services/StoreError.ts"
import type { FileError } from "../../services/Workspace.ts"

export interface Change {
  /** Real and absolute. */
  readonly path: string
  /** Undefined when there is no file. `bytes` is absent for a file that is too large to keep. */
  readonly before: { readonly bytes: Uint8Array | undefined; readonly mode: number } | undefined
  /** Undefined when the file is removed. */
  readonly after: Uint8Array | undefined
}

export interface UndoRequest {
  /** The latest turn with edits in this session, or in any session of this workspace. */
  readonly of: { readonly session: string } | { readonly workspace: string }
  /** What to do with a file that has changed since. `refuse` leaves every file as it is. */
  readonly changed: "refuse" | "skip" | "overwrite"
  readonly dryRun: boolean
}

export interface UndoneFile {
  readonly path: string
  readonly action: "restore" | "remove" | "none"
  /** Why it is not safe to undo, if so. */
  readonly conflict?: string | undefined
}

export interface Undone {
  readonly session: string
  readonly turn: string
  readonly applied: boolean
  readonly files: ReadonlyArray<UndoneFile>
}

/** What writes through `Workspace` replaced, by turn. No tool reaches it. */
export class Undo extends Context.Tag("chela/Undo")<
  Undo,
  {
    /** Called before the change is made, for the current caller. */
    readonly keep: (change: Change) => Effect.Effect<void, StoreError>
    /** Undefined when there is nothing to undo. */
    readonly undo: (request: UndoRequest) => Effect.Effect<Undone | undefined, StoreError | FileError>
    readonly forget: (session: string) => Effect.Effect<void, StoreError>
  }
>() {}
