import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { lookup } from "node:dns/promises"
import { isIP, type LookupFunction } from "node:net"
import { Readable } from "node:stream"
import { Agent, type Dispatcher, ProxyAgent } from "undici"
import { Http } from "../../services/Http.ts"
import { hostOf } from "./addresses.ts"
import { makeClient, type Route, type Wire } from "./client.ts"
import type { Resolve } from "./guard.ts"

const maxDispatchers = 64
/** The request's own deadline covers these. */
const patient = { headersTimeout: 0, bodyTimeout: 0 }

const systemResolve: Resolve = async (host) => (await lookup(host, { all: true })).map(({ address }) => address)

const dispatcherFor = (url: URL, { addresses, proxy }: Route): Dispatcher => {
  const host = hostOf(url)
  if (proxy) return new ProxyAgent({ ...patient, uri: proxy, requestTls: isIP(host) ? {} : { servername: host } })
  const answers = addresses.map((address) => ({ address, family: isIP(address) }))
  const pinned: LookupFunction = (_host, _options, done) => process.nextTick(done, null, answers)
  return new Agent({ ...patient, connect: { lookup: pinned, autoSelectFamily: true } })
}

/** A proxy is told the address that was judged, not the name, or its own lookup would undo the guard. */
const originFor = (url: URL, { addresses, proxy }: Route) => {
  const address = addresses.find((each) => isIP(each) === 4) ?? addresses[0]
  if (proxy === undefined || address === undefined) return url.origin
  return `${url.protocol}//${isIP(address) === 6 ? `[${address}]` : address}${url.port && `:${url.port}`}`
}

const makeExchange = Effect.gen(function* () {
  /** By route, so that a connection is reused only for the addresses that this request was cleared for. */
  const dispatchers = new Map<string, Dispatcher>()
  yield* Effect.addFinalizer(() =>
    Effect.promise(() => Promise.allSettled([...dispatchers.values()].map((each) => each.destroy()))),
  )

  const exchange: Wire["exchange"] = async ({ url, method, headers, body }, route, signal) => {
    const key = `${url.origin} ${route.proxy} ${route.addresses.toSorted().join()}`
    const dispatcher = dispatchers.get(key) ?? dispatcherFor(url, route)
    dispatchers.delete(key)
    dispatchers.set(key, dispatcher)
    for (const [oldest, idle] of dispatchers) {
      if (dispatchers.size <= maxDispatchers) break
      dispatchers.delete(oldest)
      idle.close(() => {})
    }
    const reply = await dispatcher.request({
      origin: originFor(url, route),
      path: url.pathname + url.search,
      method,
      headers: { ...headers, host: url.host },
      body: typeof body === "function" ? Readable.from(body()) : body,
      signal,
    })
    const joined = Object.entries(reply.headers).map(([name, value]) => [name, [value].flat().join(", ")] as const)
    return { status: reply.statusCode, headers: Object.fromEntries(joined), body: reply.body }
  }
  return exchange
})

export const layerWith = (resolve: Resolve): Layer.Layer<Http> =>
  Layer.scoped(
    Http,
    Effect.map(makeExchange, (exchange) => makeClient({ resolve, exchange })),
  )

export const layer: Layer.Layer<Http> = layerWith(systemResolve)
