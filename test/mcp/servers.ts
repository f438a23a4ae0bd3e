import type { ServerResponse } from "node:http"
import { fileURLToPath } from "node:url"
import { type Received, serve } from "../support/server.ts"

export const everything = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-everything/dist/index.js", import.meta.url),
)

type Params = ReturnType<typeof JSON.parse>

export const toolsNamed = (...names: ReadonlyArray<string>) =>
  names.map((name) => ({ name, description: `The ${name} tool.`, inputSchema: { type: "object" } }))

export const json = (response: ServerResponse, body: unknown, status = 200, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body))

/**
 * An MCP server written by hand, so that it can misbehave. A call answers with the name that it was called by.
 * `before` takes a request over by returning something.
 */
export const mcpServer = async (
  methods: Readonly<Record<string, (params: Params) => unknown>>,
  before: (request: Received, response: ServerResponse) => unknown = () => undefined,
) => {
  const sessions = new Set<string>()
  const seen: Array<string> = []
  const streams: Array<ServerResponse> = []
  const all: typeof methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: { listChanged: true }, resources: {}, prompts: {} },
      serverInfo: { name: "test", version: "1" },
    }),
    "tools/call": ({ name }) => ({ content: [{ type: "text", text: name }] }),
    ...methods,
  }
  const server = await serve(async (request, response) => {
    if (await before(request, response)) return undefined
    if (request.method === "GET") {
      streams.push(response.writeHead(200, { "content-type": "text/event-stream" }))
      return response.flushHeaders()
    }
    if (request.method !== "POST") return response.end()
    const { id, method, params } = request.json()
    const session = method === "initialize" ? `s${seen.length}` : String(request.headers["mcp-session-id"])
    if (method === "initialize") sessions.add(session)
    if (!sessions.has(session)) return response.writeHead(404).end()
    if (id === undefined) return response.writeHead(202).end()
    seen.push(method)
    const result = await all[method]?.(params)
    const outcome = result ? { result } : { error: { code: -32_601, message: "Not found" } }
    return json(response, { jsonrpc: "2.0", id, ...outcome }, 200, { "mcp-session-id": session })
  })
  return { url: `${server.url}/mcp`, origin: server.url, seen, sessions, streams }
}
