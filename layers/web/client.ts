import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { decodeBuffer } from "encoding-sniffer"
import { pipeline, type Readable, type Transform } from "node:stream"
import { constants, createBrotliDecompress, createUnzip } from "node:zlib"
import { currentCaller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { Http, HttpError, type HttpHead, type HttpRequest } from "../../services/Http.ts"
import { readUpTo } from "../readUpTo.ts"
import { isConfigured, parseUrl, type Resolve, vetAddresses, vetName } from "./guard.ts"
import { firstHop, type Hop, nextHop } from "./hop.ts"
import { proxyFor } from "./proxy.ts"

export interface Route {
  /** The only addresses that may be connected to. None when the proxy is to look the name up. */
  readonly addresses: ReadonlyArray<string>
  readonly proxy: string | undefined
}

export interface Reply extends Pick<HttpHead, "status" | "headers"> {
  readonly body: Readable
}

/** All that the client needs of the network. */
export interface Wire {
  readonly resolve: Resolve
  readonly exchange: (hop: Hop, route: Route, signal: AbortSignal) => Promise<Reply>
}

const defaults = { maxBytes: 10 * 1024 * 1024, timeoutMs: 30_000, maxRedirects: 10 }
const redirects = new Set([301, 302, 303, 307, 308])

const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })
const decompressors = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
])

/** It inflates only as fast as it is read, so the size limit bounds it. */
const decompressed = ({ headers, body }: Reply): AsyncIterable<Uint8Array> => {
  const make = decompressors.get(headers["content-encoding"]?.toLowerCase() ?? "")
  return make ? pipeline(body, make(), () => {}) : body
}

const broken = (url: string) => (cause: unknown) =>
  new HttpError({ reason: "unreachable", message: `The request to ${new URL(url).host} failed: ${messageOf(cause)}` })

const tooLarge = (maxBytes: number) =>
  new HttpError({ reason: "too_large", message: `The response is over the limit of ${maxBytes} bytes.` })

const deadlineOf = ({ timeoutMs = defaults.timeoutMs }: HttpRequest) => ({
  duration: timeoutMs,
  onTimeout: () => new HttpError({ reason: "timeout", message: `No full answer came within ${timeoutMs / 1000} s.` }),
})

const textOf = (bytes: Buffer, { headers, mediaType }: HttpHead) => {
  const declared = /;\s*charset\s*=\s*["']?([\w:.-]+)/i.exec(headers["content-type"] ?? "")?.[1]
  const declaresItself = /^$|html|xml/.test(mediaType)
  const label = declared ?? (declaresItself ? undefined : "utf-8")
  return decodeBuffer(bytes, { transportLayerEncodingLabel: label, defaultEncoding: "utf-8", maxBytes: 16_384 })
}

/** The guard, redirects, limits and deadlines, over any wire. */
export const makeClient = ({ resolve, exchange }: Wire): Http["Type"] => {
  const follow = Effect.fnUntraced(function* (
    request: HttpRequest,
  ): Effect.fn.Return<{ head: HttpHead; body: AsyncIterable<Uint8Array> }, HttpError, Scope.Scope> {
    const { generation } = yield* currentCaller
    const { maxRedirects = defaults.maxRedirects } = request
    const controller = new AbortController()
    yield* Effect.addFinalizer(() => Effect.sync(() => controller.abort("closed")))

    for (let hop = yield* firstHop(request), followed = 0; ; followed++) {
      const { url } = hop
      yield* vetName(url, request, generation)
      const proxy = proxyFor(url, request.service, generation)
      const byName = proxy !== undefined && isConfigured(url, request)
      const addresses = byName ? [] : yield* vetAddresses(url, request, generation, resolve)
      const reply = yield* Effect.tryPromise({
        try: () => exchange(hop, { addresses, proxy }, controller.signal),
        catch: broken(url.href),
      })
      // A body that nobody reads still fails when the request is closed.
      reply.body.on("error", () => {})
      const { status, headers } = reply
      const location = maxRedirects > 0 && redirects.has(status) ? headers["location"] : undefined
      if (location === undefined) {
        const mediaType = headers["content-type"]?.split(/[;,]/)[0]?.trim().toLowerCase() ?? ""
        return { head: { url: url.href, status, headers, mediaType }, body: decompressed(reply) }
      }
      reply.body.destroy()
      if (followed === maxRedirects) {
        return yield* new HttpError({ reason: "redirect", message: `Gave up after ${maxRedirects} redirects.` })
      }
      hop = yield* nextHop(hop, status, location)
    }
  })

  return Http.of({
    send: (request) =>
      Effect.gen(function* () {
        const { maxBytes = defaults.maxBytes } = request
        const { head, body } = yield* follow(request)
        const read = yield* Effect.tryPromise({ try: () => readUpTo(body, maxBytes), catch: broken(head.url) })
        if (read.truncated && !request.truncate) return yield* tooLarge(maxBytes)
        return { ...head, ...read, text: () => textOf(read.bytes, head) }
      }).pipe(Effect.scoped, Effect.timeoutFail(deadlineOf(request))),

    open: Effect.fnUntraced(function* (request) {
      const { maxBytes = defaults.maxBytes } = request
      const deadline = deadlineOf(request)
      const endsAt = (yield* Clock.currentTimeMillis) + deadline.duration
      const { head, body } = yield* Effect.timeoutFail(follow(request), deadline)
      const chunks = body[Symbol.asyncIterator]()
      let size = 0
      const next = Effect.gen(function* () {
        const duration = endsAt - (yield* Clock.currentTimeMillis)
        if (duration <= 0) return yield* deadline.onTimeout()
        const read = Effect.tryPromise({ try: () => chunks.next(), catch: broken(head.url) })
        const chunk = yield* Effect.timeoutFail(read, { ...deadline, duration })
        if (chunk.done) return undefined
        return (size += chunk.value.length) > maxBytes ? yield* tooLarge(maxBytes) : chunk.value
      })
      return { ...head, body: Stream.takeWhile(Stream.repeatEffect(next), (chunk) => chunk !== undefined) }
    }),

    vet: Effect.fnUntraced(function* (address, destinations = {}) {
      const { generation } = yield* currentCaller
      const url = yield* parseUrl(address)
      yield* vetName(url, destinations, generation)
      return yield* vetAddresses(url, destinations, generation, resolve)
    }),
  })
}
