import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readable } from "../../layers/web/readable.ts"
import { type MockReply, mockPages, runTool } from "../../src/testing.ts"
import webFetch from "../../src/tools/web/web_fetch.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { loopback, pagesLayers, serveSite } from "./sites.ts"

const typed = (type: string, ...parts: ReadonlyArray<string | ReadonlyArray<number>>) => ({
  headers: { "content-type": type },
  body: Buffer.concat(parts.map((part) => Buffer.from(part))),
})
const japanInShiftJis = [0x93, 0xfa, 0x96, 0x7b]
const chinaInGbk = [0xd6, 0xd0, 0xb9, 0xfa]

contract("Pages", pagesLayers, (layer) => {
  const fetched = (reply: MockReply, web_fetch = {}, input = {}) =>
    Effect.flatMap(
      serveSite(() => reply),
      ({ url }) => runTool(webFetch, { url, ...input }, { config: { ...loopback, web_fetch } }),
    ).pipe(Effect.provide(layer(() => reply)))

  it.live.each([
    ["the header's charset", typed("text/html; charset=Shift_JIS", "<p>", japanInShiftJis), "日本"],
    ["a meta tag's charset", typed("text/html", '<meta charset="gbk"><p>', chinaInGbk), "中国"],
    ["a late meta tag", typed("text/html", `<!--${"x".repeat(3000)}--><meta charset=gbk>`, chinaInGbk), "中国"],
    ["the header before the meta tag", typed('text/html;charset="gbk"', "<meta charset=utf-8>", chinaInGbk), "中国"],
    ["a byte order mark before the header", typed("text/html; charset=gbk", "\ufeff<p>日本"), "日本"],
    ["UTF-16", typed("text/plain", [0xff, 0xfe, 0x68, 0, 0x69, 0]), "hi"],
    ["JSON as it is", typed("application/json", '{"a": "<meta charset=gbk>é"}'), '{"a": "<meta charset=gbk>é"}'],
    ["text with no proper type", typed("application/octet-stream", "a  <b>\n"), "a  <b>\n"],
  ] as const)("reads %s", ([, reply, text]) => Effect.map(fetched(reply), ({ output }) => expect(output).toBe(text)))

  it.live("says what it could not read", () =>
    Effect.gen(function* () {
      expect((yield* fetched(typed("application/pdf", "%PDF-1.7"))).error).toContain(
        "binary file (application/pdf, 8 bytes)",
      )
      expect((yield* fetched(typed("text/html", [1, 0, 2]))).error).toContain("binary file")
      expect((yield* fetched({ ...typed("text/html", "<p>Gone"), status: 404 })).error).toMatch(/HTTP 404. Gone$/)
      expect((yield* fetched("<script>x</script>")).output).toContain("no text")
      expect((yield* fetched("<p>abcdef", { max_response_size: 6 })).output).toMatch(/^abc\n\n.*the rest was not read/)
      expect((yield* fetched("<p>a", {}, { raw: true })).output).toBe("<p>a")
    }),
  )
})

it.effect("plain HTTP needs the allow list, and an address without a scheme gets HTTPS", () =>
  Effect.gen(function* () {
    const call = (url: string, web_fetch = {}) => runTool(webFetch, { url }, { config: { web_fetch } })
    expect((yield* call("http://a.example")).error).toContain("Use https://")
    expect((yield* call("http://a.example", { http_allow_list: ["a.example"] })).output).toBe("http:")
    expect((yield* call("http://a.example", { require_https: false })).output).toBe("http:")
    expect((yield* call(" a.example/x")).output).toBe("https:")
    expect((yield* call("a.example", { blocked_domains: ["example"] })).error).toContain("blocked_domains")
  }).pipe(Effect.provide(mockPages(({ url }) => url.protocol).layer)),
)

it("keeps structure and links, and drops what a reader does not see", () => {
  const html = `<title>A &amp; B</title><style>p{}</style><h2>Head <a href="#x"></a></h2><p>One <b>t</b>wo,
    <a href="../b?x=1&amp;y=(2)">link</a> <a href="javascript:x()">no</a> 10<sup>3</sup><span hidden>unseen</span>
    <ol start=3><li><p>first<ul><li>inner</ul><li>second</ol><pre><code>if a:\n  b &lt; c</code></pre>
    <table><tr><th>k<th>v<tr><td><p>a<td><code>1</code></table><svg><title>icon</title></svg><img alt="A cat">`
  expect(readable(html, "https://a.example/x/y/z")).toEqual({
    title: "A & B",
    text: [
      "## Head",
      "One two, [link](https://a.example/x/b?x=1&y=%282%29) no 10^3",
      "3. first\n  - inner\n4. second",
      "```\nif a:\n  b < c\n```",
      "k | v\na | `1`",
      "(image: A cat)",
    ].join("\n\n"),
  })
})

it.each(["<div>", "<ul><li>x", "<blockquote>", "<table><tr><td>", "<a href=x>y", "<b></i>"])(
  "reads to the end of 50,000 nested %s",
  (tags) => {
    const { text } = readable(`${tags.repeat(50_000)}<script>code</script>the end`, "https://a.example")
    expect([text.includes("the end"), text.includes("code")]).toEqual([true, false])
  },
)

it("the command refuses a loopback server until the config lists it", async () => {
  const { url, requests } = await Effect.runPromise(serveSite(() => "<h1>Hello</h1>"))
  expect((await cli().call("web_fetch", { url })).error).toContain("network.allow_private_hosts")
  expect(requests).toEqual([])
  const config = '[network]\nallow_private_hosts = ["127.0.0.1"]'
  expect((await cli({ config }).call("web_fetch", { url })).output).toBe("# Hello")
})
