import * as Effect from "effect/Effect"
import { Mcp, McpError } from "../../services/Mcp.ts"
import { mock } from "./mock.ts"

/** Texts by URI and by prompt name. */
type ServerSeed = Partial<Record<"resources" | "prompts", Readonly<Record<string, string>>>>

const found = <A>(table: Readonly<Record<string, A>> = {}, key: string): Effect.Effect<A, McpError> => {
  const value = Object.hasOwn(table, key) ? table[key] : undefined
  return value === undefined ? new McpError({ message: `There is no ${key}.` }) : Effect.succeed(value)
}

/** Servers that have resources and prompts, and no tools. */
export const mockMcp = (servers: Readonly<Record<string, ServerSeed>> = {}) => {
  const text = (server: string, kind: keyof ServerSeed, id: string) =>
    Effect.flatMap(found(servers, server), (seed) => found(seed[kind], id))
  return mock(Mcp, {
    sync: () => Effect.void,
    attach: () => Effect.void,
    servers: () => Effect.succeed(Object.keys(servers)),
    check: (server) => Effect.as(found(servers, server), []),
    list: (server, kind) =>
      Effect.map(found(servers, server), (seed) => ({
        items: Object.keys(seed[kind] ?? {}).map((id) => ({ id, description: id })),
      })),
    resource: (server, uri) => Effect.map(text(server, "resources", uri), (output) => ({ success: true, output })),
    prompt: (server, name) =>
      Effect.map(text(server, "prompts", name), (said) => ({ success: true, output: `[user]\n${said}` })),
    login: (server) => Effect.asVoid(found(servers, server)),
    logout: (server) => Effect.asVoid(found(servers, server)),
  })
}
