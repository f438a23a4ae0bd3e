import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { createHmac } from "node:crypto"
import { isAuthentic } from "../../layers/webhooks/verify.ts"
import { Webhooks } from "../../src/index.ts"
import { asCaller, mockWebhooks } from "../../src/testing.ts"
import { call, scene } from "../schedules/scene.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"

const secret = "a secret of some length"
const hmac = (text: string, key = secret) => createHmac("sha256", key).update(text).digest("hex")

const hooked = async (script: Parameters<typeof modelServer>[0] = () => "Seen.") => {
  const model = await modelServer(script)
  const chela = cli({ config: `${modelConfig(model.baseUrl)}[webhooks]\nenabled = true\n` })
  const { url } = await daemonOf(chela)
  const post = (name: string, body: string, headers: Record<string, string> = {}) =>
    fetch(`${url}/api/webhooks/${name}`, { method: "POST", body, headers })
  const outcome = async (...args: Parameters<typeof post>) => {
    const response = await post(...args)
    return `${response.status} ${JSON.parse(await response.text()).message.split(/[:.]/)[0]}`
  }
  return { model, chela, url, post, outcome }
}

describe("a webhook", { timeout: 60_000 }, () => {
  it("takes GitHub's deliveries once each, as JSON or as a form, with a stranger's rights", async () => {
    const { model, chela, outcome } = await hooked()
    await chela.run("webhooks", "set", "gh", "Triage it.", "--verification", "github", "--event", "issues")
    const made = (await chela.run("webhooks", "secret", "gh")).stdout.trim()
    const send = (body: string, id: string, event = "issues", key = made) =>
      outcome("gh", body, {
        "X-Hub-Signature-256": `sha256=${hmac(body, key)}`,
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": id,
      })
    const body = '{"title":"café","id":12345678901234567890}'
    expect([await send(body, "1", "issues", "wrong"), await send(body, "1", "ping"), await send("{", "1")]).toEqual([
      "401 The signature is missing, wrong or too old",
      "202 Ignored",
      "400 The body must be JSON in UTF-8",
    ])
    expect((await Promise.all([send(body, "1"), send(body, "1")])).toSorted()).toEqual(["202 Accepted", "202 Ignored"])
    expect(await send(`payload=${encodeURIComponent(body)}`, "2")).toBe("202 Accepted")
    await eventually(async () =>
      expect((await chela.run("webhooks", "runs", "gh", "--json")).json()).toMatchObject([
        { state: "ok" },
        { state: "ok" },
      ]),
    )
    expect(model.requests.map((seen) => JSON.stringify(seen.body).includes(JSON.stringify(body).slice(1, -1)))).toEqual(
      [true, true],
    )
    expect((await chela.run("sessions", "list", "--json")).json()).toMatchObject([
      { audience: "public" },
      { audience: "public" },
    ])
    expect((await chela.run("webhooks", "list", "--json")).stdout).not.toContain(made)
    await chela.run("webhooks", "delete", "gh")
    expect(await send(body, "3")).toBe("404 There is no such route")
  })

  it("reads Stripe's signature, event and id, and keeps its secret off the record", async () => {
    const { chela, outcome } = await hooked()
    await chela.start(
      ["webhooks", "set", "pay", "Note it.", "--verification", "stripe", "--event", "charge.failed", "--read-secret"],
      `${secret}\r\n`,
    ).done
    const send = (event: object, ageSecs = 0) => {
      const [body, t] = [JSON.stringify(event), Math.floor(Date.now() / 1000) - ageSecs]
      return outcome("pay", body, {
        "Stripe-Signature": `t=${t},v1=${hmac(`${t}.${body}`, "old")},v1=${hmac(`${t}.${body}`)},v0=00`,
      })
    }
    const event = { id: "evt_1", type: "charge.failed" }
    expect([
      await send(event, 400),
      await send(event),
      await send(event, 5),
      await send({ id: "evt_2", type: "other" }),
    ]).toEqual([expect.stringMatching(/^401/), "202 Accepted", "202 Ignored", "202 Ignored"])
    const { stdout } = await chela.run("audit", "search", "--json")
    expect([stdout.includes("set_webhook"), stdout.includes(secret)]).toEqual([true, false])
  })

  it("keeps to its size and rate, and keeps the payload of a run that failed", async () => {
    const { model, chela, post, url } = await hooked([{ status: 401, error: "Bad key." }, "Seen."])
    const route = {
      RouteName: "plain",
      Prompt: "Read.",
      VerificationKind: "HeaderSecret",
      Secret: secret,
      MaxBodyBytes: 100,
      RateLimitPerMinute: 1,
    }
    await chela.call("set_webhook", route, "--catalog", "netclaw")
    const send = (body: string) => post("plain", body, { "X-Webhook-Secret": secret })
    expect((await send(JSON.stringify("x".repeat(100)))).status).toBe(413)
    const chunked = { method: "POST", body: new Blob(["x".repeat(200_000)]).stream(), duplex: "half" } as const
    expect((await fetch(`${url}/api/webhooks/plain`, chunked)).status).toBe(413)
    const { run } = JSON.parse(await (await send('"precious"')).text())
    const limited = await send("{}")
    expect([limited.status, Number(limited.headers.get("retry-after")) > 0]).toEqual([429, true])
    await eventually(async () => expect((await chela.run("webhooks", "retry", run)).code).toBe(0))
    await eventually(() => expect(JSON.stringify(model.requests[1]?.body)).toContain("precious"))
  })

  it("never falls back from one kind of verification to another", () => {
    const signatures = { hmac: hmac("{}"), hmac_timestamped: `t=1,v1=${hmac("1.{}")}`, header_secret: secret }
    const passing = (["hmac", "hmac_timestamped", "header_secret"] as const).map((verification) =>
      Object.entries(signatures).flatMap(([kind, signature]) =>
        isAuthentic({ verification }, secret, signature, Buffer.from("{}"), 0) ? kind : [],
      ),
    )
    expect(passing).toEqual([["hmac"], ["hmac_timestamped"], ["header_secret"]])
  })

  it.effect("is off by default, and never Team's to set", () =>
    Effect.gen(function* () {
      const set = (config: object, audience: "team" | "personal") =>
        Effect.provide(call("set_webhook", { name: "a", prompt: "Go" }, { audience }), scene(config).runtime([]).layer)
      expect((yield* set({}, "personal")).error).toContain("webhooks.enabled")
      expect((yield* set({ webhooks: { enabled: true } }, "team")).error).toContain("allowed_tools")
    }),
  )
})

contract<Webhooks, []>(
  "Webhooks",
  { live: () => scene().runtime([]).layer, mock: () => mockWebhooks().layer },
  (layer) => {
    it.effect("keeps a route for its owner, and refuses a bad name or a short secret", () =>
      Effect.gen(function* () {
        const webhooks = yield* Webhooks
        const route = { name: "deploy", prompt: "Go", verification: "hmac" } as const
        yield* webhooks.set(route)
        const refused = [
          asCaller(webhooks.set(route), { owner: "other" }),
          webhooks.set({ ...route, name: "../x" }),
          webhooks.set({ ...route, secret: Redacted.make("abc") }),
        ]
        expect((yield* Effect.forEach(refused, Effect.flip)).map(({ message }) => message).join()).toMatch(
          /is taken.*lower-case.*at least 16/,
        )
        expect(yield* webhooks.list()).toMatchObject([
          { name: "deploy", principal: { audience: "public", approvals: "unattended" } },
        ])
        yield* webhooks.remove("deploy")
        expect(yield* webhooks.list()).toEqual([])
      }).pipe(asCaller, Effect.provide(layer())),
    )
  },
)

it("takes the signature that GitHub gives as its example", () => {
  const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
  const isSignatureOf = (body: string) =>
    isAuthentic({ verification: "github" }, "It's a Secret to Everybody", signature, Buffer.from(body), 0)
  expect([isSignatureOf("Hello, World!"), isSignatureOf("Hello, World?")]).toEqual([true, false])
})
