import { describe, expect, it } from "vitest"
import { web_search } from "../../src/catalogs/netclaw/web.ts"
import download from "../../src/tools/transfer/file_download.ts"
import upload from "../../src/tools/transfer/file_upload.ts"
import bundle from "../../src/tools/transfer/file_upload_bundle.ts"
import request from "../../src/tools/web/http_request.ts"
import search from "../../src/tools/web/web_search_tool.ts"
import type { Received } from "../support/server.ts"
import { asking, bench, Reply, taking, vendor } from "./support.ts"

describe("web_search_tool", () => {
  const result = (href: string, title: string) =>
    `<div class="result web-result"><a class="result__a" href="${href}">${title}</a>
     <a class="result__snippet">Claws &amp;\n <b>shells</b></a></div>`
  const page =
    result("https://duckduckgo.com/y.js?ad=1", "Advert") +
    result("//duckduckgo.com/l/?uddg=https%3A%2F%2Fcrabs.test%2F%3Fa%3D1&amp;rut=x", "Crabs")
  const hit = { title: "Crabs", url: "https://crabs.test/?a=1" }
  const results = [{ ...hit, content: "Claws & shells" }]
  const brave = { web: { results: [{ ...hit, description: "Claws &amp; <strong>shells</strong>" }] } }
  const q = "crabs & more"
  const secrets = { BRAVE_API_KEY: "brave-key", TAVILY_API_KEY: "tavily-key" }

  it.each([
    ["duckduckgo", { "GET /html/": asking({ q }, page) }, {}],
    ["brave", { "GET /res/v1/web/search": asking({ q, count: "5" }, brave) }, { "x-subscription-token": "brave-key" }],
    [
      "tavily",
      { "POST /search": taking({ query: q, max_results: 5 }, { results }) },
      { authorization: "Bearer tavily-key" },
    ],
    ["searxng", { "GET /search": asking({ q, format: "json" }, { results }) }, {}],
  ])("searches with %s, and reports its refusal", async (provider, routes, headers) => {
    const through = ({ url }: { url: string }) =>
      bench({ secrets, config: { web_search: { provider, base_url: url } } }).call(search, { query: q })
    expect((await through(await vendor(routes, headers))).output).toBe(`1. Crabs\n${hit.url}\nClaws & shells`)
    expect((await through(await vendor({}, { key: "other" }))).error).toContain("HTTP 401. Bad credentials")
  })

  it("tells no results from a robot check, and serves netclaw's view", async () => {
    const pages = ['<div class="no-results">None</div>', new Reply(202, "<form id=challenge>"), page]
    const { url } = await vendor({ "GET /html/": () => pages.shift() })
    const { call } = bench({ config: { web_search: { base_url: url } } })
    expect((await call(search, { query: q })).output).toBe("No results.")
    expect((await call(search, { query: q })).error).toContain("robot")
    expect((await call(web_search, { Query: q, MaxResults: 99 })).output).toContain(hit.url)
  })
})

describe("http_request", () => {
  const network = { allow_private_hosts: ["127.0.0.1"] }

  it("reads unasked, shows redirects and failures, and hides cookies", async () => {
    const { url } = await vendor({ "GET /a": new Reply(302, "moved", { location: "/b", "set-cookie": "id=1" }) })
    const { call, asked } = bench({ config: { network } })
    const { output } = await call(request, { url: `${url}/a` })
    expect(output).toMatch(/^HTTP 302\n.*location: \/b\nset-cookie: \[hidden\].*moved$/s)
    expect(await call(request, { url })).toMatchObject({ success: false, data: { status: 404 } })
    expect(asked).toEqual([])
    expect((await bench().call(request, { url })).error).toContain("private")
  })

  it.each([{ method: "DELETE" }, { body: { a: 1 } }, { headers: { "X-HTTP-Method-Override": "DELETE" } }])(
    "asks before %j",
    async (input) => {
      const { url, requests } = await vendor({ "DELETE /": "", "POST /": taking({ a: 1 }, ""), "GET /": "" })
      expect((await bench({ config: { network }, agrees: false }).call(request, { url, ...input })).success).toBe(false)
      expect(requests).toEqual([])
      expect((await bench({ config: { network } }).call(request, { url, ...input })).success).toBe(true)
    },
  )

  it("sends a credential only to its own domains", async () => {
    const { url, requests } = await vendor({ "GET /": "in" }, { authorization: "Bearer sesame" })
    const value = "Bearer ${KEY}"
    const secrets = { own: { value, domains: ["127.0.0.1"] }, other: { value, domains: ["api.test"] } }
    const { call } = bench({ config: { network, http_request: { secrets } }, secrets: { KEY: "sesame" } })
    expect((await call(request, { url, auth_secret: "other" })).error).toContain("only over HTTPS to api.test")
    expect((await call(request, { url, auth_secret: "KEY" })).error).toContain("It has: own, other")
    expect(requests).toEqual([])
    expect((await call(request, { url, auth_secret: "own" })).success).toBe(true)
  })
})

describe("transfers", () => {
  const partsOf = async ({ body, headers }: Received) => {
    const form = await new Response(body, { headers: { "content-type": headers["content-type"] ?? "" } }).formData()
    return [...form].map(([name, part]) => `${name}=${typeof part === "string" ? part : `${part.name}:${part.size}`}`)
  }
  const setUp = async (limits = {}) => {
    const routes = { "GET /files": asking({ v: "2", document_id: "a&b" }, "content"), "POST /files": partsOf }
    const { url, requests } = await vendor(routes, { "x-key": "sesame" })
    const endpoint = { url: `${url}/files?v=2`, headers: { "x-key": "${KEY}" }, ...limits }
    const config = { file_download: endpoint, file_upload: endpoint, file_upload_bundle: endpoint }
    const files = { "a.txt": "one", "b/a.txt": "two", "b/c.txt": "three" }
    return { requests, ...bench({ config, secrets: { KEY: "sesame" }, files }) }
  }

  it("downloads, and replaces a file only when told to and the download worked", async () => {
    const { call, files } = await setUp()
    const input = { document_id: "a&b", dest_path: "a.txt" }
    expect((await call(download, input)).error).toContain("exists")
    expect((await call(download, { ...input, document_id: "x", overwrite: true })).error).toContain("HTTP 400")
    expect(files()["a.txt"]).toBe("one")
    await call(download, { ...input, overwrite: true })
    expect(files()["a.txt"]).toBe("content")
  })

  it("uploads a file and a bundle, after asking", async () => {
    const { call, asked } = await setUp()
    expect((await call(upload, { file_path: "b/c.txt" })).output).toContain('["file=c.txt:5"]')
    const { output } = await call(bundle, { file_paths: ["a.txt", "b/c.txt"], entry_file_name: "a.txt" })
    expect(output).toContain('["entry_file_name=a.txt","file=a.txt:3","file=c.txt:5"]')
    expect(asked).toHaveLength(2)
  })

  it("sends nothing that is missing, too large or ambiguous", async () => {
    const { call, requests } = await setUp({ max_file_size_bytes: 4 })
    expect((await call(upload, { file_path: "b/c.txt" })).success).toBe(false)
    expect((await call(bundle, { file_paths: ["a.txt", "gone"] })).error).toContain("gone")
    expect((await call(bundle, { file_paths: ["a.txt", "b/a.txt"] })).error).toContain("Two files")
    expect((await call(bundle, { file_paths: ["a.txt"], entry_file_name: "z" })).error).toContain("one of: a.txt")
    expect(requests).toEqual([])
  })
})
