import {
  localhostHostValidation,
  localhostOriginValidation,
  NodeStreamableHTTPServerTransport,
} from "@modelcontextprotocol/node"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { isSameSecret } from "../../../layers/digest.ts"
import { messageOf } from "../../../services/causes.ts"
import type { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import type { Journal } from "../../../services/Journal.ts"
import type { Principal } from "../../../services/Principal.ts"
import type { ToolCalls } from "../../../services/ToolCalls.ts"
import { serveConnection } from "./server.ts"

export class CannotListen extends Data.TaggedError("CannotListen")<{ readonly message: string }> {}

const maxSessions = 100
const maxRequestBodySize = 64 * 1024 * 1024

const refuse = (response: ServerResponse, status: number, message: string) =>
  void response
    .writeHead(status, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32_000, message } }))

/** Streamable HTTP on loopback. A sandboxed command can reach loopback too, so every request needs the token. */
export const serveHttp = Effect.fnUntraced(function* (port: number, token: string, principal: Principal) {
  const fork = yield* FiberSet.makeRuntime<ToolCalls | Journal | ConfigGeneration>()
  /** The least recently used first. */
  const sessions = new Map<string, NodeStreamableHTTPServerTransport>()
  const guards = [localhostHostValidation(), localhostOriginValidation()]

  const begin = Effect.fnUntraced(function* (request: IncomingMessage, response: ServerResponse) {
    const id = randomUUID()
    const onsessioninitialized = () => {
      sessions.set(id, transport)
      if (sessions.size > maxSessions) void sessions.values().next().value?.close()
    }
    const transport: NodeStreamableHTTPServerTransport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessioninitialized,
      maxRequestBodySize,
    })
    yield* Effect.addFinalizer(() => Effect.sync(() => sessions.delete(id)))
    const { left } = yield* serveConnection(transport, principal)
    yield* Effect.tryPromise(() => transport.handleRequest(request, response))
    if (sessions.has(id)) yield* left
  }, Effect.scoped)

  const server = createServer((request, response) => {
    if (!guards.every((passes) => passes(request, response))) return
    const given =
      /^\/mcp\/([^/?]+)/.exec(request.url ?? "")?.[1] ?? request.headers.authorization?.replace(/^Bearer /i, "")
    if (!isSameSecret(given ?? "", token)) return refuse(response, 401, "Send the token that chela mcp serve printed.")
    const broken = () => (response.headersSent ? response.destroy() : refuse(response, 500, "The request failed."))
    const id = request.headers["mcp-session-id"]?.toString()
    if (id === undefined) return void fork(Effect.catchAll(begin(request, response), () => Effect.sync(broken)))
    const transport = sessions.get(id)
    if (!transport) return refuse(response, 404, "There is no such session.")
    sessions.delete(id)
    sessions.set(id, transport)
    transport.handleRequest(request, response).catch(broken)
  })

  yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => once(server.listen(port, "127.0.0.1"), "listening"),
      catch: (cause) => new CannotListen({ message: `Cannot listen on port ${port}: ${messageOf(cause)}` }),
    }),
    () => Effect.sync(() => server.close().closeAllConnections()),
  )
  const address = server.address()
  return `http://127.0.0.1:${typeof address === "object" ? address?.port : port}/mcp`
})
