import * as Effect from "effect/Effect"
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose"
import { createHash } from "node:crypto"
import { expect, it } from "vitest"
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
const checkoutAt = (merchant: object) => new UnsecuredJWT({ merchant }).encode()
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
    { type: "mandate.checkout.allowed_merchant", allowed_merchants: [shop] },
    lines([{ id: "a" }, { id: "b" }], [{ id: "a" }]),
  ],
  payment: [
    { type: "payment.amount", currency: "USD", max: 500 },
    { type: "payment.allowed_payee", allowed_payees: [shop] },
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
