import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"

export interface ArchivedMessage {
  readonly id: string
  readonly room: string
  readonly author: string
  readonly at: number
  readonly text: string
}

export interface ArchiveQuery {
  /** Each must occur, in any case. */
  readonly words: ReadonlyArray<string>
  readonly room?: string | undefined
  readonly since?: number | undefined
  readonly until?: number | undefined
  readonly limit: number
}

/** What was said in Discord's listed rooms. A caller finds only the rooms of its audience or a lower one. */
export class ChatArchive extends Context.Tag("chela/ChatArchive")<
  ChatArchive,
  {
    /** The latest first. */
    readonly search: (query: ArchiveQuery) => Effect.Effect<ReadonlyArray<ArchivedMessage>, StoreError>
  }
>() {
  static readonly serviceKind = "request"
}
