import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Generation } from "./config/Section.ts"

/** A search waits only for the servers that its words name. */
export interface Search {
  readonly words: string
  /** Hears of each server whose tools are not known yet. */
  readonly onStarting?: (server: string) => void
}

/** What is about to be asked of the registry: what it knows already, all that there is, one tool, or a search. */
export type Want = "known" | "fresh" | { readonly tool: string } | Search

export const isSearch = (want: Want): want is Search => typeof want === "object" && "words" in want

/** Whether a source that can look at once, as on disk, should. */
export const wantsAll = (want: Want): want is "fresh" | Search => want === "fresh" || isSearch(want)

/** Brings the registry up to date with tools that come and go. It runs before every call, so it is cheap when idle. */
export type ToolSource = (generation: Generation, want: Want) => Effect.Effect<void>

/** Where the tools of MCP servers, skills and plugins come from. */
export class ToolSources extends Context.Tag("chela/ToolSources")<
  ToolSources,
  {
    readonly add: (source: ToolSource) => void
    readonly sync: ToolSource
  }
>() {
  static readonly serviceKind = "host"
}
