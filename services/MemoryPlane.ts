import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import { dayAt } from "./calendar.ts"
import type { StoreError } from "./StoreError.ts"

export class MemoryError extends Data.TaggedError("MemoryError")<{ readonly message: string }> {}

export interface NewMemory {
  readonly key: string
  readonly content: string
  /** Default: that of the memory it replaces, or `core`. */
  readonly category?: string | undefined
  /** Default: that of the memory it replaces, or `default`. */
  readonly namespace?: string | undefined
  /** These three are for an import. Default: the caller's session, and now. */
  readonly session?: string | undefined
  readonly createdAt?: number | undefined
  readonly updatedAt?: number | undefined
}

export interface MemoryEntry {
  readonly id: string
  readonly key: string
  readonly content: string
  readonly category: string
  readonly namespace: string
  /** The session that last wrote it. */
  readonly session: string
  readonly createdAt: number
  readonly updatedAt: number
}

export interface MemoryFilter {
  readonly category?: string | undefined
  readonly namespace?: string | undefined
  readonly session?: string | undefined
  /** Inclusive bounds on the time of the last write, in milliseconds. */
  readonly since?: number | undefined
  readonly until?: number | undefined
}

export const searchModes = ["bm25", "embedding", "hybrid"] as const

export interface RecallRequest extends MemoryFilter {
  /** Any text. Without it, or with `*`, the latest memories come back. */
  readonly query?: string | undefined
  readonly limit: number
  /** Default: `hybrid`, which is `bm25` until an embeddings endpoint is configured. */
  readonly mode?: (typeof searchModes)[number] | undefined
}

export interface Recalled {
  /** The best first. A score runs from 0 to 1, and is absent when nothing was searched for. */
  readonly memories: ReadonlyArray<MemoryEntry & { readonly score?: number }>
  /** Why the search was less than was asked for, if it was. */
  readonly caveat?: string | undefined
}

export type MemoryChange =
  | { readonly content: string }
  /** `oldText` must occur exactly once. */
  | { readonly oldText: string; readonly newText: string }

type Result<A> = Effect.Effect<A, MemoryError | StoreError>

/** The memories of the current caller's owner, audience and plane. No method can reach any others. */
export class MemoryPlane extends Context.Tag("chela/MemoryPlane")<
  MemoryPlane,
  {
    /** Stores all or none. Each replaces any memory with the same key. */
    readonly store: (
      memories: ReadonlyArray<NewMemory>,
    ) => Result<ReadonlyArray<MemoryEntry & { readonly replaced: boolean }>>
    readonly recall: (request: RecallRequest) => Result<Recalled>
    /** `name` is a key or an id, here and below. */
    readonly get: (name: string) => Result<MemoryEntry | undefined>
    readonly update: (name: string, change: MemoryChange) => Result<MemoryEntry>
    /** Gives what it deleted. */
    readonly forget: (name: string) => Result<MemoryEntry | undefined>
    /** The oldest first. */
    readonly export: (filter: MemoryFilter) => Result<ReadonlyArray<MemoryEntry>>
    /** Gives how many it deleted. */
    readonly purge: (filter: MemoryFilter) => Result<number>
    /** Embeds all that recall has not yet got to, and gives how many. */
    readonly embed: () => Result<number>
  }
>() {
  static readonly serviceKind = "host"
}

/** As a model reads it. Later lines are indented, so that no content can pass for another memory. */
export const memoryLine = ({ category, key, content, updatedAt, score }: Recalled["memories"][number]): string => {
  const match = score === undefined ? "" : `, ${Math.round(score * 100)}%`
  return `- [${category}] ${key}: ${content} (${dayAt(updatedAt)}${match})`.replaceAll("\n", "\n  ")
}
