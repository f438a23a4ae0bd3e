import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Image } from "./Message.ts"
import { type FileFailure, Workspace } from "./Workspace.ts"

export interface ReadRequest {
  readonly path: string
  /** The first line, from 1. */
  readonly offset?: number | undefined
  readonly limit?: number | undefined
  /** Where to start within the first line, from 1. */
  readonly column?: number | undefined
  /** Room for the lines, each with its number and a tab. */
  readonly maxChars: number
}

export interface TextPage {
  readonly kind: "text"
  readonly firstLine: number
  /** Without line ends or a byte order mark. */
  readonly lines: ReadonlyArray<string>
  /** Unknown for a large file that was not read to its end. */
  readonly totalLines: number | undefined
  /** Where to read on. It has a column when the page ends within a line. */
  readonly next: { readonly offset: number; readonly column?: number } | undefined
  /** Whether U+FFFD stands in for bytes that are not UTF-8. */
  readonly lossy: boolean
}

/** In results, a path is relative to the workspace when it lies within it. */
export type Reading = { readonly path: string; readonly size: number } & (
  | TextPage
  | { readonly kind: "image"; readonly image: Image }
  | { readonly kind: "binary"; readonly mediaType: string }
)

export interface Written {
  readonly path: string
  readonly size: number
  readonly created: boolean
}

/** Any line end in the text matches any in the file. */
export type Edit =
  | { readonly oldText: string; readonly newText: string; readonly all?: boolean | undefined }
  | { readonly afterLine: number | "end"; readonly newText: string }

export interface Edited {
  readonly path: string
  readonly replacements: number
  /** Unified. Absent when the change is too large to compare quickly. */
  readonly diff: string | undefined
  /** The start of the diff, with long lines cut. */
  readonly preview: string
}

export interface SearchScope {
  /** A folder or one file. Default: the workspace. */
  readonly path?: string | undefined
  /** Relative to `path`. Without a slash it matches names at any depth. */
  readonly glob?: string | undefined
  /** Of the pattern or, when there is none, of the glob. Default: true. */
  readonly caseSensitive?: boolean | undefined
  /** Also search what ignore files exclude. */
  readonly includeIgnored?: boolean | undefined
  readonly maxResults: number
}

export interface TextQuery extends SearchScope {
  readonly pattern: string
  readonly literal?: boolean | undefined
  readonly multiline?: boolean | undefined
}

export interface LineQuery extends TextQuery {
  readonly before?: number | undefined
  readonly after?: number | undefined
}

export interface FoundFile {
  readonly path: string
}

export interface CountedFile extends FoundFile {
  /** Matching lines. */
  readonly count: number
}

export interface FoundLine extends FoundFile {
  readonly line: number
  /** A long line is cut to a window around its match. */
  readonly text: string
  /** False for a line of context. */
  readonly matched: boolean
}

export interface Found<A> {
  /** Sorted by path. */
  readonly items: ReadonlyArray<A>
  /** Whether there are more than these. */
  readonly truncated: boolean
  /** What could not be searched, each with its reason. */
  readonly skipped: ReadonlyArray<string>
}

/** Files as text. Searches follow no link and enter no protected path. */
export class Files extends Context.Tag("chela/Files")<
  Files,
  {
    readonly read: (request: ReadRequest) => Effect.Effect<Reading, FileFailure>
    /** Refuses a file that holds a secret, which no mask would catch once it is encoded. */
    readonly readBase64: (path: string) => Effect.Effect<string, FileFailure>
    /**
     * Text takes the encoding and line ends of the file that it replaces; bytes are written as they are.
     * Within a conversation, it replaces only what was read there and has not changed since.
     */
    readonly write: (path: string, content: string | Uint8Array) => Effect.Effect<Written, FileFailure>
    /** In order, and all or none. */
    readonly edit: (path: string, edits: ReadonlyArray<Edit>) => Effect.Effect<Edited, FileFailure>
    readonly findFiles: (scope: SearchScope) => Effect.Effect<Found<FoundFile>, FileFailure>
    readonly findLines: (query: LineQuery) => Effect.Effect<Found<FoundLine>, FileFailure>
    readonly countLines: (query: TextQuery) => Effect.Effect<Found<CountedFile>, FileFailure>
  }
>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [Workspace]
}
