import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { unescape } from "node:querystring"
import { type HttpBody, HttpError, type HttpMethod, type HttpRequest } from "../../services/Http.ts"
import { version } from "../version.ts"
import { parseUrl } from "./guard.ts"

/** One request on the wire. */
export interface Hop {
  readonly url: URL
  readonly method: HttpMethod
  readonly headers: Readonly<Record<string, string>>
  readonly body: Uint8Array | (() => AsyncIterable<Uint8Array>) | undefined
}

/** The client's own to set. A chosen `host` would reach a site other than the one that was judged. */
const framing = /^(host|connection|content-length|transfer-encoding|upgrade|keep-alive|expect|proxy-.*)$/
/** Any other header may be a credential, so no other follows a redirect to another origin. */
const harmless = /^(accept(-language|-encoding)?|user-agent|range)$/

const keeping = (headers: Hop["headers"], keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => keep(name)))

const typed = (type: string, content: string | Uint8Array) => ({
  headers: { "content-type": type },
  body: typeof content === "string" ? Buffer.from(content) : content,
})

const encode = async (body: HttpBody | undefined): Promise<Pick<Hop, "headers" | "body">> => {
  if (body === undefined || body instanceof Uint8Array) return { headers: {}, body }
  if (typeof body === "string") return typed("text/plain; charset=utf-8", body)
  if ("json" in body) return typed("application/json", JSON.stringify(body.json))
  if ("form" in body) return typed("application/x-www-form-urlencoded", new URLSearchParams(body.form).toString())
  if ("stream" in body) {
    const headers = body.length === undefined ? undefined : { "content-length": String(body.length) }
    return { headers: { ...headers }, body: () => Stream.toAsyncIterable(body.stream) }
  }
  const form = new FormData()
  for (const [name, value] of body.multipart) {
    if (typeof value === "string") form.append(name, value)
    else form.append(name, new Blob([value.content], { type: value.type ?? "" }), value.filename)
  }
  const encoded = new Response(form)
  return typed(encoded.headers.get("content-type") ?? "", new Uint8Array(await encoded.arrayBuffer()))
}

const invalid = (message: string) => new HttpError({ reason: "invalid", message })

export const firstHop = Effect.fnUntraced(function* (request: HttpRequest): Effect.fn.Return<Hop, HttpError> {
  const url = yield* parseUrl(request.url)
  for (const [name, value] of Object.entries(request.query ?? {})) {
    if (value !== undefined) url.searchParams.append(name, String(value))
  }
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const)
  const bad = given.find(([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~\x80-\xff]/.test(value))
  if (bad) return yield* invalid(`The header ${JSON.stringify(bad[0])} has a character that headers cannot hold.`)
  const encoded = yield* Effect.tryPromise({
    try: () => encode(request.body),
    catch: (cause) => invalid(`The body cannot be encoded: ${String(cause)}`),
  })
  const login = (url.username || url.password) && Buffer.from(unescape(`${url.username}:${url.password}`))
  url.username = url.password = ""
  const headers = {
    "user-agent": `Chela/${version}`,
    "accept-encoding": "gzip, deflate, br",
    ...(login && { authorization: `Basic ${login.toString("base64")}` }),
    ...encoded.headers,
    ...keeping(Object.fromEntries(given), (name) => !framing.test(name)),
  }
  return { url, headers, body: encoded.body, method: request.method ?? (encoded.body ? "POST" : "GET") }
})

export const nextHop = Effect.fnUntraced(function* (
  hop: Hop,
  status: number,
  location: string,
): Effect.fn.Return<Hop, HttpError> {
  // Headers arrive as Latin-1, and servers put UTF-8 in this one.
  const url = yield* parseUrl(Buffer.from(location, "latin1").toString(), hop.url)
  url.username = url.password = ""
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status <= 302 && hop.method === "POST"
  const next: Hop = becomesGet
    ? { url, method: "GET", body: undefined, headers: keeping(hop.headers, (name) => !name.startsWith("content-")) }
    : { ...hop, url }
  if (url.origin === hop.url.origin) return next
  if (next.body === undefined) return { ...next, headers: keeping(next.headers, (name) => harmless.test(name)) }
  const message = `${hop.url.origin} redirects to ${url.origin}. A body is not passed on to another origin: send it there yourself.`
  return yield* new HttpError({ reason: "redirect", message })
})
