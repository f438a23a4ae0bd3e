import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ServerResponse } from "node:http"
import { expect } from "vitest"
import * as LiveHttp from "../../layers/web/Http.ts"
import type { Tool } from "../../src/index.ts"
import * as Mocks from "../../src/testing.ts"
import { type Received, serve } from "../support/server.ts"

export interface Setup {
  readonly config?: Record<string, unknown>
  readonly secrets?: Record<string, string>
  readonly files?: Mocks.FileSeed
  /** Whether a person agrees to whatever is asked. Default: true. */
  readonly agrees?: boolean
}

/** Calls tools over the real HTTP client. No name resolves, so only a server on loopback is within reach. */
export const bench = ({ config = {}, secrets, files, agrees = true }: Setup = {}) => {
  const workspace = Mocks.mockWorkspace(files)
  const approvals = Mocks.mockApprovals(agrees ? Array.from({ length: 100 }, () => "once") : [])
  const services = Layer.mergeAll(
    LiveHttp.layerWith(async () => []),
    Mocks.mockAgentConfig().layer,
    Mocks.mockConfigGeneration(config).layer,
    Mocks.mockSecrets(secrets).layer,
    workspace.layer,
    approvals.layer,
  )
  type Provided = Layer.Layer.Success<typeof services>
  const callWith = <R>(more: Layer.Layer<R>, tool: Tool.Needing<NoInfer<R> | Provided>, input: unknown) =>
    Effect.runPromise(Effect.provide(Mocks.runTool(tool, input, { config }), Layer.merge(services, more)) as Run)
  const call = (tool: Tool.Needing<Provided>, input: unknown) => callWith(Layer.empty, tool, input)
  return { call, callWith, files: workspace.contents, asked: approvals.requests }
}
type Run = ReturnType<typeof Mocks.runTool<never>>

/** Calls that give their output, or their error after `!`. */
export const caller = <R>(layer: Layer.Layer<R>, setup?: Setup) => {
  const { callWith } = bench(setup)
  return (tool: Parameters<typeof callWith<R>>[1]) => async (input: unknown) => {
    const { error, output } = await callWith(layer, tool, input)
    return error === undefined ? output : `! ${error}`
  }
}

export class Reply {
  readonly parts
  constructor(status: number, body?: unknown, headers: Record<string, string> = {}) {
    this.parts = { status, body, headers }
  }
}

export type Routes = Record<string, object | string | ((request: Received) => unknown)>

/** Throws for a request that the vendor would refuse. */
export type Rules = (request: Received) => void

const respond = (response: ServerResponse, answer: unknown) => {
  const { status, body, headers } = (answer instanceof Reply ? answer : new Reply(200, answer)).parts
  const isRaw = typeof body === "string" || body instanceof Uint8Array
  response.writeHead(status, { "content-type": isRaw ? "text/plain" : "application/json", ...headers })
  response.end(isRaw ? body : JSON.stringify(body))
}

/** A vendor's API by `METHOD /path`. Any other route is a 404. Outside `/login/`, lacking one of `headers` is a 401. */
export const vendor = (routes: Routes, headers: Record<string, string> = {}, rules?: Rules) =>
  serve(async (request, response) => {
    const route = routes[`${request.method} ${request.url.pathname}`] ?? new Reply(404, { message: "No such thing" })
    const isSignedIn = Object.entries(headers).every(([name, value]) => request.headers[name] === value)
    const isSigningIn = request.url.pathname.startsWith("/login/")
    if (!isSignedIn && !isSigningIn) return respond(response, new Reply(401, { message: "Bad credentials" }))
    if (!isSigningIn) rules?.(request)
    respond(response, typeof route === "function" ? await route(request) : route)
  })

/** A route that takes only this JSON body. */
export const taking = (body: unknown, answer: unknown) => (request: Received) => {
  expect(request.json()).toEqual(body)
  return answer
}

/** A route that takes only a query with these values. */
export const asking = (query: Record<string, string>, answer: unknown) => (request: Received) => {
  expect(Object.fromEntries(request.url.searchParams)).toMatchObject(query)
  return answer
}

/** Three pixels by two. */
export const png = Buffer.from("89504e470d0a1a0a0000000d4948445200000003000000020802000000", "hex")
