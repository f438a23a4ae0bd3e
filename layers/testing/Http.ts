import { Readable } from "node:stream"
import { buffer } from "node:stream/consumers"
import { Http, type HttpMethod } from "../../services/Http.ts"
import { Pages } from "../../services/Pages.ts"
import { makeClient } from "../web/client.ts"
import { makePages } from "../web/Pages.ts"
import { mock } from "./mock.ts"

export interface MockRequest {
  readonly method: HttpMethod
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body: Buffer
  readonly addresses: ReadonlyArray<string>
  readonly proxy: string | undefined
}

/** A string is an HTML page. */
export type MockReply =
  | string
  | {
      readonly status?: number
      readonly headers?: Readonly<Record<string, string>>
      readonly body?: string | Uint8Array
      readonly json?: unknown
    }

type Responder = (request: MockRequest) => MockReply | Promise<MockReply>

/** Replies by URL, with or without its query, or one function for all. Any other URL is a 404. */
export type MockSites = Readonly<Record<string, MockReply | Responder>> | Responder

/** What names resolve to. Any other name has a public address. */
export type MockHosts = Readonly<Record<string, ReadonlyArray<string>>>

const publicAddress = "93.184.215.14"

const clientOf = (sites: MockSites, hosts: MockHosts) => {
  const requests: Array<MockRequest> = []
  const client = makeClient({
    resolve: async (host) => hosts[host] ?? [host === "localhost" ? "127.0.0.1" : publicAddress],
    exchange: async ({ body: sent, ...hop }, route) => {
      const { href, origin, pathname } = hop.url
      const body = typeof sent === "function" ? await buffer(sent()) : Buffer.from(sent ?? [])
      const request = { ...hop, ...route, body }
      requests.push(request)
      const site = typeof sites === "function" ? sites : (sites[href] ?? sites[origin + pathname] ?? { status: 404 })
      const given = typeof site === "function" ? await site(request) : site
      const reply = typeof given === "string" ? { headers: { "content-type": "text/html" }, body: given } : given
      return {
        status: reply.status ?? 200,
        headers: { ...(reply.json !== undefined && { "content-type": "application/json" }), ...reply.headers },
        body: Readable.from([Buffer.from(reply.body ?? JSON.stringify(reply.json) ?? "")]),
      }
    },
  })
  return { client, requests }
}

/** The real guard, redirects and limits, over a wire that opens no socket. `requests` is what got past the guard. */
export const mockHttp = (sites: MockSites = {}, hosts: MockHosts = {}) => {
  const { client, requests } = clientOf(sites, hosts)
  return { ...mock(Http, client), requests }
}

export const mockPages = (sites: MockSites = {}, hosts: MockHosts = {}) => {
  const { client, requests } = clientOf(sites, hosts)
  return { ...mock(Pages, makePages(client)), requests }
}
