import * as Effect from "effect/Effect"
import type * as Http from "node:http"

// From Node 22 on, importing it would load the whole `fetch` client as well.
const http = process.getBuiltinModule("node:http")

/** One address, and the pool of connections that reaches it. */
export interface Endpoint {
  readonly url: URL
  readonly request: typeof http.request
  readonly agent: Http.Agent
}

const pooling = { keepAlive: true, noDelay: true, maxFreeSockets: 1024 }
const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

const proxyFor = async (url: URL) => {
  const isAnySet = ["http_proxy", "https_proxy", "all_proxy"].some(
    (name) => process.env[name] || process.env[name.toUpperCase()],
  )
  return isAnySet && !isLoopback(url) ? (await import("proxy-from-env")).getProxyForUrl(url.href) : ""
}

/** TLS and the proxy agent load only for an address that needs them. */
export const makeConnections = Effect.gen(function* () {
  const agents = new Map<string, Http.Agent>()
  yield* Effect.addFinalizer(() => Effect.sync(() => agents.forEach((agent) => agent.destroy())))

  return async (url: URL): Promise<Endpoint> => {
    const { request, Agent } = url.protocol === "https:" ? await import("node:https") : http
    const proxy = await proxyFor(url)
    const tunnels = proxy === "" ? undefined : await import("https-proxy-agent")
    const pool = `${url.protocol}${proxy}`
    const agent = agents.get(pool) ?? (tunnels ? new tunnels.HttpsProxyAgent(proxy, pooling) : new Agent(pooling))
    agents.set(pool, agent)
    return { url, request, agent }
  }
})

export type Connect = Effect.Effect.Success<typeof makeConnections>
