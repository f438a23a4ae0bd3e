import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Http, type HttpRequest } from "../../services/Http.ts"
import { asCaller, mockHttp } from "../../src/testing.ts"

const hosts = {
  "intranet.example": ["10.0.0.5"],
  "mixed.example": ["8.8.8.8", "::1"],
  "alias.example": ["169.254.169.254"],
}

/** The mock's wire opens no socket. Gives the refusal, or "reached". */
const verdict = (request: HttpRequest, allow_private_hosts: ReadonlyArray<string> = []) => {
  const http = mockHttp(({ url }) => {
    const location = url.searchParams.get("to")
    return location ? { status: 302, headers: { location: Buffer.from(location).toString("latin1") } } : "here"
  }, hosts)
  return Effect.flatMap(Http, ({ send }) => send(request)).pipe(
    Effect.match({ onSuccess: () => "reached", onFailure: ({ message }) => message }),
    Effect.tap((said) => said === "reached" || expect(http.requests.filter(({ url }) => !url.search)).toEqual([])),
    (sent) => asCaller(sent, { config: { network: { allow_private_hosts } } }),
    Effect.provide(http.layer),
  )
}
const redirectTo = (url: string) => `https://public.example/?to=${encodeURIComponent(url)}`

const privateHosts =
  `localhost LOCALHOST. a.localhost 127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 ①②⑦.0.0.1 %31%32%37.0.0.1 0
  10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 198.18.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::ffff:127.0.0.1]
  [::7f00:1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] [fc00::1] [fe80::1] [fec0::1] [ff02::1]
  public.example@127.0.0.1 intranet.example mixed.example`.split(/\s+/)
const metadataHosts = `169.254.169.254 2852039166 [::ffff:a9fe:a9fe] [64:ff9b::a9fe:a9fe] [fd00:ec2::254] 169.254.170.2
  100.100.100.200 168.63.129.16 Metadata.Google.Internal. alias.example`.split(/\s+/)

it.effect.each(privateHosts)("%s is private, also after a redirect", (host) =>
  Effect.gen(function* () {
    expect(yield* verdict({ url: `http://${host}/` })).toContain("network.allow_private_hosts")
    expect(yield* verdict({ url: redirectTo(`http://${host}/`) })).toContain("network.allow_private_hosts")
  }),
)

it.effect.each(metadataHosts)("%s stays closed whatever is listed or configured", (host) =>
  Effect.gen(function* () {
    const url = `http://${host}/`
    expect(yield* verdict({ url, configured: url }, ["*", host, "0.0.0.0/0"])).toContain("cloud metadata")
    expect(yield* verdict({ url: redirectTo(url) }, ["*"])).toContain("cloud metadata")
  }),
)

it.effect.each(["8.8.8.8", "172.32.0.1", "[2606:4700::1111]", "[64:ff9b::808:808]", "a.example"])(
  "%s is public",
  (host) => Effect.map(verdict({ url: `https://${host}` }), (said) => expect(said).toBe("reached")),
)

it.effect.each([
  ["Intranet.Example", true],
  ["https://intranet.example/", true],
  ["intranet.example:8080", true],
  ["*.example", true],
  ["10.0.0.0/8", true],
  ["intranet.example:80", false],
  ["example", false],
  ["192.168.0.0/16", false],
] as const)("the entry %j opens a private host or not", ([entry, opens]) =>
  Effect.map(verdict({ url: "http://intranet.example:8080" }, [entry]), (said) =>
    expect(said === "reached").toBe(opens),
  ),
)

it.effect("a configured origin opens itself and no other", () =>
  Effect.gen(function* () {
    const configured = "http://localhost:8080/v1"
    expect(yield* verdict({ url: "http://localhost:8080/other", configured })).toBe("reached")
    expect(yield* verdict({ url: "http://localhost:8080/?to=http://localhost:22", configured })).toContain("private")
  }),
)

it.effect("domain lists, the HTTPS rule and the scheme hold on redirects", () =>
  Effect.gen(function* () {
    const domains = { allowed_domains: ["public.example", "bücher.example"], blocked_domains: ["ads.public.example"] }
    const after = (url: string) => verdict({ url: redirectTo(url), domains, plainHttpHosts: [] })
    expect(yield* after("https://www.xn--bcher-kva.example")).toBe("reached")
    expect(yield* after("https://x.ADS.public.example.")).toContain("blocked_domains")
    expect(yield* after("https://notpublic.example")).toContain("not in allowed_domains")
    expect(yield* after("http://public.example")).toContain("Plain HTTP")
    expect(yield* after("file:///etc/passwd")).toContain("not a full http")
  }),
)
