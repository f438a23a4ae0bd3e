import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { ServerSettings } from "./config/mcp.ts"
import { Exec } from "./Exec.ts"
import { Http } from "./Http.ts"
import type { ToolSource } from "./ToolSources.ts"
import type { ToolResult } from "./ToolSpec.ts"
import { Workspace } from "./Workspace.ts"

export class McpError extends Data.TaggedError("McpError")<{ readonly message: string }> {}

/** A resource, a template of resources or a prompt. */
export interface McpItem {
  /** A URI, or a prompt's name. */
  readonly id: string
  readonly description: string
}

export interface McpPage {
  readonly items: ReadonlyArray<McpItem>
  readonly cursor?: string | undefined
}

/** The configured MCP servers. Each is connected when it is first needed. */
export class Mcp extends Context.Tag("chela/Mcp")<
  Mcp,
  {
    readonly sync: ToolSource
    /** Adds servers for as long as the process lasts, as an editor asks. The config wins a name that both have. */
    readonly attach: (servers: Readonly<Record<string, ServerSettings>>) => Effect.Effect<void>
    /** The names of the enabled servers. */
    readonly servers: () => Effect.Effect<ReadonlyArray<string>>
    /** Connects, and gives the names of the server's tools. */
    readonly check: (server: string) => Effect.Effect<ReadonlyArray<string>, McpError>
    readonly list: (server: string, kind: "resources" | "prompts", cursor?: string) => Effect.Effect<McpPage, McpError>
    readonly resource: (server: string, uri: string) => Effect.Effect<ToolResult, McpError>
    readonly prompt: (
      server: string,
      name: string,
      args: Readonly<Record<string, string>>,
    ) => Effect.Effect<ToolResult, McpError>
    /** Signs in by OAuth. `show` gets the address that a person must open. */
    readonly login: (server: string, show: (url: string) => void) => Effect.Effect<void, McpError>
    readonly logout: (server: string) => Effect.Effect<void, McpError>
  }
>() {
  static readonly serviceKind = "host"
  /** What a server does cannot be seen from here, so it counts as doing all of this. */
  static readonly reaches = [Http, Exec, Workspace]
}
