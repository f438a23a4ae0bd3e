import * as Effect from "effect/Effect"
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose"
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { expect, it, onTestFinished, vi } from "vitest"
import * as Intent from "../../src/intent.ts"
import verify from "../../src/tools/intent/vi_verify.ts"
import { bench } from "./support.ts"

const run = Effect.runPromise
const keyOf = async (kid: string) => ({
  ...(await exportJWK((await generateKeyPair("ES256", { extractable: true })).privateKey)),
  kid,
})
const [issuer, user, agent, other] = await Promise.all([keyOf("issuer"), keyOf("user"), keyOf("agent"), keyOf("other")])
const claims = { iss: "https://bank.test", sub: "ann", vct: "https://bank.test/card" }
const parties = {
  l1: await run(Intent.issueCredential(issuer, user, claims)),
  iss: "https://wallet.test",
  aud: "https://network.test",
}
const to = { network: parties.aud, merchant: "https://shop.test" }
const payment_instrument = { type: "card", id: "1" }
const shop = { id: "shop" }
const checkoutAt = (merchant: object, more = {}) => new UnsecuredJWT({ merchant, ...more }).encode()
const order = {
  checkout_jwt: checkoutAt(shop),
  line_items: [{ id: "a", quantity: 1 }],
  payment_instrument,
  payee: shop,
  amount: 500,
  currency: "USD",
}
const lines = (...accepted: ReadonlyArray<ReadonlyArray<object>>) => ({
  type: "mandate.checkout.line_items",
  items: accepted.map((acceptable_items) => ({ acceptable_items, quantity: 1 })),
})
const terms: Intent.Terms = {
  agent,
  payment_instrument,
  checkout: [
    { type: "mandate.checkout.allowed_merchants", allowed: [shop] },
    lines([{ id: "a" }, { id: "b" }], [{ id: "a" }]),
  ],
  payment: [
    { type: "mandate.payment.amount_range", currency: "USD", max: 500 },
    { type: "mandate.payment.allowed_payees", allowed: [shop] },
  ],
}

const chainOf = async (
  changed: Partial<Intent.Order> = {},
  limits: Partial<Intent.Terms> = {},
  signers = { user, agent },
) => {
  const mandate = await run(Intent.delegatePurchase(signers.user, parties, { ...terms, ...limits }))
  return run(Intent.fulfilPurchase(signers.agent, mandate, to, { ...order, ...changed }))
}
const check = (chain: object, audiences = [to.network]) =>
  bench({
    config: {
      verifiable_intent: { audiences, issuers: [{ iss: claims.iss, kid: "issuer", x: issuer.x, y: issuer.y }] },
    },
  }).call(verify, chain)

const resigned = async (token: string, changes: object, typ = "kb-sd-jwt") => {
  const [jwt = "", ...rest] = token.split("~")
  const signer = new SignJWT({ ...decodeJwt<object>(jwt), ...changes }).setProtectedHeader({
    alg: "ES256",
    typ,
    kid: "agent",
  })
  return [await signer.sign({ ...agent }), ...rest].join("~")
}

it("accepts both modes, and reports the values that were signed", async () => {
  const both = {
    line_items: [
      { id: "a", quantity: 1 },
      { id: "b", quantity: 1 },
    ],
  }
  expect(await check(await chainOf(both))).toMatchObject({
    success: true,
    data: { mode: "autonomous", user: "ann", amount: 500 },
  })
  expect(await check(await run(Intent.confirmPurchase(user, parties, order)))).toMatchObject({
    success: true,
    data: { mode: "immediate" },
  })
  expect(decodeJwt(parties.l1.slice(0, -1))).not.toHaveProperty("cnf.jwk.d")
})

const hidden = { "...": createHash("sha256").update("undisclosed").digest("base64url") }

it.each<[Partial<Intent.Order>, Partial<Intent.Terms>, string]>([
  [{ amount: 501 }, {}, "501 USD is outside"],
  [{ currency: "EUR" }, {}, "500 EUR is outside"],
  [{ payee: { id: "else" } }, {}, "The payee is not"],
  [{ checkout_jwt: checkoutAt({}) }, {}, "The merchant is not"],
  [{ line_items: [{ id: "b", quantity: 2 }] }, {}, "more of them"],
  [{ line_items: [] }, {}, "The cart"],
  [{ line_items: undefined }, {}, "lists what was bought"],
  [{ checkout_jwt: checkoutAt(shop, { cart: { items: [{ sku: "z", quantity: 1 }] } }) }, {}, "other products"],
  [{}, { checkout: [{ ...lines([{ id: "a" }], [{ id: "a" }, { id: "b" }]), match_mode: "exact" }] }, "lacks a product"],
  [{ amount: 501 }, { payment: [{ type: "payment.amount", currency: "USD", max: 500 }] }, "501 USD is outside"],
  [{}, { payment: [{ type: "constructor" }] }, "cannot be evaluated"],
  [{ payment_instrument: { type: "card", id: "2" } }, {}, "another instrument"],
  [{}, { payment: [{ type: "payment.budget", currency: "USD", max: 9999 }] }, "payment.budget: It cannot be evaluated"],
  [{}, { payment: [{ type: "payment.amount", currency: "USD", daily: 1 }] }, "daily cannot be evaluated"],
  [{}, { checkout: [lines([hidden])] }, "other products"],
  [{}, { payment: [hidden as never] }, "constraints.0.type is missing"],
  [{}, { lifeSecs: -301 }, "exp"],
])("refuses the order %j under the terms %j", async (changed, limits, why) =>
  expect((await check(await chainOf(changed, limits))).error).toContain(why),
)

it("evaluates nothing on a chain that does not hold", async () => {
  const [good, second] = [await chainOf(), await chainOf({ checkout_jwt: checkoutAt({ ...shop, cart: 2 }) })]
  const crossed = await run(Intent.fulfilPurchase(agent, good, to, { ...order, checkout_jwt: checkoutAt({}) }))
  const now = Math.floor(Date.now() / 1000)
  const broken: ReadonlyArray<[object, string]> = [
    [{ l1: "nonsense" }, "L1 or L2"],
    [{ l1: await run(Intent.issueCredential(other, user, claims)) }, "signed by none"],
    [{ l1: await run(Intent.issueCredential({ ...other, kid: "issuer" }, user, claims)) }, "L1: signature"],
    [{ l1: await run(Intent.issueCredential(issuer, user, claims)) }, "L2 is not bound"],
    [await chainOf({}, {}, { user: other, agent }), "L2: signature"],
    [await chainOf({}, {}, { user, agent: other }), "L3a: signature"],
    [{ l2_checkout: second.l2_checkout, l3b: second.l3b }, "different mandates"],
    [{ l3a: second.l3a }, "L3a is not bound"],
    [{ l3b: crossed.l3b }, "another checkout"],
    [{ l3b: undefined }, "needs l3a and l3b"],
    [{ l3a: `${good.l3a.split("~")[0]}~${second.l3a.split("~")[1]}~` }, "Unreferenced"],
    [{ l3a: await resigned(good.l3a, { cnf: {} }) }, "cnf"],
    [{ l3a: await resigned(good.l3a, { iat: now + 900 }) }, "future"],
    [{ l3a: await resigned(good.l3a, { exp: now + 7200 }) }, "an hour"],
    [{ l3a: await resigned(good.l3a, {}, "JWT") }, "typ"],
  ]
  for (const [changes, why] of broken) {
    expect(await check({ ...good, ...changes })).toMatchObject({ output: "", error: expect.stringContaining(why) })
  }
  expect((await check(good, ["https://else.test"])).error).toContain("addressed to none")
})

it("verifies one party's half only when asked to", async () => {
  const { l1, l2, l2_checkout, l3a, l3b } = await chainOf()
  expect((await check({ l1, l2, l3a, role: "network" })).data).toMatchObject({ role: "network", amount: 500 })
  const atShop = await check({ l1, l2: l2_checkout, l3b, role: "merchant" }, [to.merchant])
  expect([atShop.success, atShop.output.includes("amount")]).toEqual([true, false])
  expect((await check({ l1, l2, l3a })).error).toContain("needs l3a and l3b")
  const dear = await chainOf({ amount: 501, line_items: [{ id: "z", quantity: 1 }] })
  expect((await check({ ...dear, l3b: undefined, role: "network" })).error).toContain("501 USD is outside")
  expect((await check({ ...dear, l3a: undefined, role: "merchant" }, [])).error).toContain("other products")
})

it("holds a payment to the card that the issuer named", async () => {
  const by = async (card_id: string) => {
    const l1 = await run(Intent.issueCredential(issuer, user, { ...claims, card_id }))
    return check(await run(Intent.confirmPurchase(user, { ...parties, l1 }, order)))
  }
  expect((await by("1")).success).toBe(true)
  expect((await by("2")).error).toContain("not by the card")
})

const digest = (text: string) => createHash("sha256").update(text).digest("base64url")
const disclosed = (value: object) => Buffer.from(JSON.stringify(["salt", value])).toString("base64url")
const refer = (disclosure: string) => ({ "...": digest(disclosure) })

it.each([
  { version: ".1", cnf: { jwk: { ...agent, d: undefined } }, reference: "mandate.payment.reference" },
  {
    version: "",
    cnf: { kid: "agent", jwk: { ...agent, d: undefined, kid: undefined } },
    reference: "payment.reference",
  },
])(
  "reads a merchant that both mandates list and only one view discloses: $reference",
  async ({ version, cnf, reference }) => {
    const [merchant, item] = [disclosed(shop), disclosed({ sku: "a", title: "A" })]
    const mayBuy = disclosed({
      vct: `mandate.checkout.open${version}`,
      cnf,
      constraints: [
        { type: "mandate.checkout.allowed_merchants", allowed: [hidden, refer(merchant)] },
        { ...lines([refer(item)]), match_mode: "exact" },
      ],
    })
    const mayPay = disclosed({
      vct: `mandate.payment.open${version}`,
      cnf,
      payment_instrument,
      constraints: [
        { type: "mandate.payment.allowed_payees", allowed: [refer(merchant)] },
        { type: reference, conditional_transaction_id: digest(mayBuy) },
      ],
    })
    const jwt = await new SignJWT({
      nonce: "n",
      aud: "agent",
      sd_hash: digest(parties.l1),
      _sd_alg: "sha-256",
      delegate_payload: [mayBuy, mayPay].map(refer),
    })
      .setIssuedAt()
      .setExpirationTime("1h")
      .setProtectedHeader({ alg: "ES256", typ: "kb-sd-jwt+kb" })
      .sign({ ...user })
    const views = { l1: parties.l1, l2: `${jwt}~${mayPay}~${merchant}~`, l2_checkout: `${jwt}~${mayBuy}~${item}~` }
    const buying = async (seller: object) => {
      const checkout_jwt = checkoutAt(seller, { cart: { items: [{ sku: "a", quantity: 1 }] } })
      return check(
        await run(Intent.fulfilPurchase(agent, views, to, { ...order, checkout_jwt, line_items: undefined })),
      )
    }
    expect(await buying(shop)).toMatchObject({ success: true, data: { amount: 500 } })
    expect((await buying({ id: "else" })).error).toContain("The merchant is not")
  },
)

it.each(["immediate", "autonomous"])("verifies an %s chain that release 0.1.0 issued", async (mode) => {
  const released = JSON.parse(readFileSync(new URL("intent-0.1.0.json", import.meta.url), "utf8"))
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(released.issuedAt) })
  onTestFinished(() => void vi.useRealTimers())
  const { call } = bench({ config: { verifiable_intent: { issuers: [released.issuer] } } })
  expect(await call(verify, released.chains[mode])).toMatchObject({ success: true, data: { mode, amount: 500 } })
})
