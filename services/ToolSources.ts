import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Generation } from "./config/Section.ts"

/** What is about to be asked of the registry: what it knows already, all that there is, or one tool. */
export type Want = "known" | "fresh" | { readonly tool: string }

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
