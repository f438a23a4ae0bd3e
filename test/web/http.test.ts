import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib"
import { onTestFinished } from "vitest"
import * as LiveHttp from "../../layers/web/Http.ts"
import { Http, type HttpRequest } from "../../services/Http.ts"
import { asCaller, mockHttp } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { serve } from "../support/server.ts"
import { httpLayers, liveHttp, loopback, serveSite, type Site } from "./sites.ts"

const send = (request: HttpRequest) => Effect.flatMap(Http, (http) => http.send(request))
const download = (request: HttpRequest) =>
  Effect.scoped(
    Effect.flatMap(
      Effect.flatMap(Http, (http) => http.open(request)),
      ({ body }) => Stream.mkString(Stream.decodeText(body)),
    ),
  )
const echoed = (request: HttpRequest) => Effect.map(send(request), (response) => JSON.parse(response.text()))

const site: Site = ({ url, method, headers, body }) => {
  const to = url.searchParams.get("to")
  if (to) return { status: Number(url.pathname.slice(1)), headers: { location: to } }
  switch (url.pathname) {
    case "/loop":
      return { status: 302, headers: { location: "/loop" } }
    case "/never":
      return new Promise(() => {})
    case "/bomb":
      return {
        headers: { "content-encoding": "gzip" },
        body: Buffer.concat(Array(500).fill(gzipSync("a".repeat(1e7)))),
      }
    case "/gzip":
    case "/deflate":
    case "/br": {
      const compress = { "/gzip": gzipSync, "/deflate": deflateSync, "/br": brotliCompressSync }[url.pathname]
      return { headers: { "content-encoding": url.pathname.slice(1) }, body: compress("héllo") }
    }
    default:
      return { json: { method, headers, search: url.search, body: body.toString() } }
  }
}

contract("Http", httpLayers, (layer) => {
  const test = (name: string, body: (url: string) => Effect.Effect<void, unknown, Http>) =>
    it.live(name, () =>
      Effect.flatMap(serveSite(site), ({ url }) => asCaller(body(url), { config: loopback })).pipe(
        Effect.provide(layer(site)),
      ),
    )

  test("sends methods, headers, queries and each kind of body", (url) =>
    Effect.gen(function* () {
      const put = yield* echoed({ url, method: "PUT", headers: { "X-A": "1" }, query: { q: "a&b=c" }, body: "é" })
      expect(put).toMatchObject({ method: "PUT", headers: { "x-a": "1" }, search: "?q=a%26b%3Dc", body: "é" })
      expect(yield* echoed({ url, body: { json: { a: 1 } } })).toMatchObject({ method: "POST", body: '{"a":1}' })
      expect((yield* echoed({ url, body: { form: { a: "b c" } } })).body).toBe("a=b+c")
      expect((yield* echoed({ url, body: Buffer.from("raw") })).body).toBe("raw")
      const stream = Stream.encodeText(Stream.make("one", "two"))
      expect((yield* echoed({ url: `${url}/307?to=/`, body: { stream, length: 6 } })).body).toBe("onetwo")
      const file = { filename: 'a"\r\n.txt', content: Buffer.from("inside") }
      const { headers, body } = yield* echoed({
        url,
        body: {
          multipart: [
            ["note", "hi"],
            ["file", file],
          ],
        },
      })
      expect(headers["content-type"]).toMatch(/^multipart\/form-data; boundary=/)
      expect(body).toMatch(/name="note"\r\n\r\nhi[^]*filename="a%22%0D%0A.txt"[^]*inside/)
    }))

  test("refuses a header that would become two, and ignores a chosen host", (url) =>
    Effect.gen(function* () {
      expect((yield* Effect.flip(send({ url, headers: { a: "b\r\nc: d" } }))).reason).toBe("invalid")
      expect((yield* echoed({ url, headers: { Host: "other" } })).headers.host).not.toBe("other")
    }))

  test("keeps credentials and bodies within their origin", (url) =>
    Effect.gen(function* () {
      const other = url.replace("127.0.0.1", "other.test")
      const headers = { authorization: "secret", cookie: "secret", "x-api-key": "secret" }
      expect((yield* echoed({ url: `${url}/302?to=/`, headers })).headers).toMatchObject(headers)
      expect((yield* send({ url: `${url}/302?to=${other}`, headers })).text()).not.toContain("secret")
      expect(yield* echoed({ url: `${url}/303?to=${other}`, body: "secret" })).toMatchObject({
        method: "GET",
        body: "",
      })
      expect((yield* Effect.flip(send({ url: `${url}/307?to=${other}`, body: "secret" }))).reason).toBe("redirect")
    }))

  test("ends a redirect loop, and follows none when told", (url) =>
    Effect.gen(function* () {
      expect((yield* Effect.flip(send({ url: `${url}/loop` }))).message).toBe("Gave up after 10 redirects.")
      expect((yield* send({ url: `${url}/loop`, maxRedirects: 0 })).status).toBe(302)
    }))

  test("decompresses, and stops at the size limit", (url) =>
    Effect.gen(function* () {
      for (const coding of ["gzip", "deflate", "br"])
        expect((yield* send({ url: `${url}/${coding}` })).text()).toBe("héllo")
      expect(yield* download({ url: `${url}/gzip` })).toBe("héllo")
      const bomb = { url: `${url}/bomb`, maxBytes: 5 }
      expect((yield* Effect.flip(send(bomb))).reason).toBe("too_large")
      expect((yield* Effect.flip(download(bomb))).reason).toBe("too_large")
      const cut = yield* send({ ...bomb, truncate: true })
      expect([cut.text(), cut.truncated]).toEqual(["aaaaa", true])
    }))

  test("gives up at the deadline", (url) =>
    Effect.map(Effect.flip(send({ url: `${url}/never`, timeoutMs: 30 })), ({ reason }) =>
      expect(reason).toBe("timeout"),
    ))
})

it.live("the deadline covers a body that stalls", () =>
  Effect.gen(function* () {
    const { url } = yield* Effect.promise(() => serve((_, response) => response.write("start")))
    for (const read of [send, download]) {
      const failure = yield* Effect.flip(
        Effect.asVoid<unknown, { reason: string }, Http>(read({ url, configured: url, timeoutMs: 200 })),
      )
      expect(failure.reason).toBe("timeout")
    }
  }).pipe(asCaller, Effect.provide(liveHttp)),
)

it.live("connects to the address that it judged, with one lookup", () =>
  Effect.gen(function* () {
    const { port, requests } = yield* serveSite(site)
    let lookups = 0
    const layer = LiveHttp.layerWith(async () => (lookups++, ["127.0.0.1"]))
    yield* asCaller(send({ url: `http://a.test:${port}` }), { config: loopback }).pipe(Effect.provide(layer))
    expect([lookups, requests[0]?.headers.host]).toEqual([1, `a.test:${port}`])
  }),
)

it.live("a proxy is given the judged address, and nothing that the guard refuses", () =>
  Effect.gen(function* () {
    // It answers each tunnel itself and connects nowhere.
    const tunnels: Array<unknown> = []
    const inner = createServer((request, response) => response.end(request.headers.host))
    const proxy = createServer().on("connect", (request, socket) => {
      tunnels.push([request.url, request.headers["proxy-authorization"]])
      socket.write("HTTP/1.1 200 OK\r\n\r\n")
      inner.emit("connection", socket)
    })
    yield* Effect.promise(() => once(proxy.listen(0, "127.0.0.1"), "listening"))
    onTestFinished(() => void proxy.close())
    const all_proxy = `http://u:p@127.0.0.1:${(proxy.address() as AddressInfo).port}`
    const config = { ...loopback, proxy: { enabled: true, all_proxy } }
    const { port } = yield* serveSite(site)
    expect((yield* asCaller(send({ url: `http://a.test:${port}/` }), { config })).text()).toBe(`a.test:${port}`)
    expect((yield* asCaller(Effect.flip(send({ url: `http://unlisted.invalid:${port}` })), { config })).reason).toBe(
      "refused",
    )
    expect(tunnels).toEqual([[`127.0.0.1:${port}`, "Basic dTpw"]])
  }).pipe(Effect.provide(liveHttp)),
)

it.effect("the proxy is chosen for each call by scheme, service and no_proxy", () =>
  Effect.gen(function* () {
    const http = mockHttp(() => "")
    const chosen = (url: string, settings: object, service?: string) => {
      const proxy = { enabled: true, https_proxy: "http://secure.test", all_proxy: "socks5://all.test", ...settings }
      const sent = asCaller(send({ url, service }), { config: { ...loopback, proxy } })
      return Effect.map(Effect.provide(sent, http.layer), () => http.requests.at(-1)?.proxy)
    }
    expect(yield* chosen("https://a.example", {})).toBe("http://secure.test")
    expect(yield* chosen("http://a.example", {})).toBe("socks5://all.test")
    expect(yield* chosen("https://a.example", { enabled: false })).toBeUndefined()
    expect(yield* chosen("https://x.a.example", { no_proxy: ["a.example"] })).toBeUndefined()
    expect(yield* chosen("http://127.0.0.1", {})).toBeUndefined()
    const scoped = { scope: "services", services: ["tool.*"] }
    expect(yield* chosen("https://a.example", scoped, "tool.weather")).toBe("http://secure.test")
    expect(yield* chosen("https://a.example", scoped, "memory.embeddings")).toBeUndefined()
  }),
)
