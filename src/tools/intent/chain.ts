import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeJwt, decodeProtectedHeader } from "jose"
import type { verifiableIntentConfig } from "../../../services/config/intent.ts"
import { described, Text } from "../../tool/input.ts"
import { Constraint, evaluate, Party } from "./constraints.ts"
import { Absent, attempt, delegatedIn, digestOf, ensure, PublicKey, shaped, verifySigned } from "./credentials.ts"

const { Struct, optional, String: Word } = Schema
const Token = Text.pipe(Schema.maxLength(200_000))

export const Chain = Struct({
  l1: described(Token, "The issuer's credential"),
  l2: described(Token, "The user's mandate; with l3a, as it was presented to the payment network"),
  l2_checkout: optional(described(Token, "The mandate as it was presented to the merchant, if that differs")),
  l3a: optional(described(Token, "The agent's payment")),
  l3b: optional(described(Token, "The agent's checkout")),
})
export type Chain = typeof Chain.Type
export type Trust = Pick<ReturnType<typeof verifiableIntentConfig.of>, "issuers" | "audiences">

const Root = Struct({
  sub: Word,
  exp: Schema.Int,
  vct: Word.pipe(Schema.filter((vct) => URL.canParse(vct))),
  cnf: Struct({ jwk: PublicKey }),
  sd_hash: Absent,
})
const Link = Struct({
  nonce: Word,
  aud: Word,
  iat: Schema.Int,
  exp: Schema.Int,
  sd_hash: Word,
  cnf: Absent,
  delegate_payload: Schema.Array(Struct({ "...": Word })),
})
const Instrument = Struct({ type: Word, id: Word })
const Money = Struct({ amount: Schema.NonNegativeInt, currency: Word })
const final = { cnf: Absent, constraints: Absent }
const Checkout = Struct({ ...final, checkout_jwt: Word, checkout_hash: Word, line_items: optional(Schema.Unknown) })
const Payment = Struct({
  ...final,
  payment_instrument: Instrument,
  payee: Party,
  transaction_id: Word,
  payment_amount: optional(Money),
})
const Open = Struct({ cnf: Struct({ kid: Word, jwk: PublicKey }), constraints: Schema.NonEmptyArray(Constraint) })
const OpenPayment = Struct({ ...Open.fields, payment_instrument: Instrument })

const maxAgentSecs = 3600
const isMandate = Schema.is(Struct({ vct: Schema.Unknown.pipe(Schema.filter((vct) => vct !== undefined)) }))

/** A layer that is signed with `key` and bound to the one before it. */
const verifyLink = Effect.fnUntraced(function* (
  what: string,
  token: string,
  parent: string,
  key: typeof PublicKey.Type,
  isOpen: boolean,
) {
  const { payload, kid } = yield* verifySigned(what, token, key, isOpen ? "kb-sd-jwt+kb" : "kb-sd-jwt")
  const link = yield* shaped(what, Link, payload)
  yield* ensure(link.sd_hash === (yield* digestOf(parent)), `${what} is not bound to the layer before it.`)
  const entries = yield* delegatedIn(what, token, link.delegate_payload)
  const mandates = entries.flatMap(({ digest, value }) => (isMandate(value) ? { digest, value } : []))
  const vctOf = (kind: string) => `mandate.${kind}${isOpen ? ".open" : ""}`
  const isKnown = mandates.every(({ value }) => value.vct === vctOf("checkout") || value.vct === vctOf("payment"))
  yield* ensure(isKnown, `${what} has a mandate of a type that does not belong in it.`)

  const mandate = Effect.fnUntraced(function* <A, I>(kind: "checkout" | "payment", schema: Schema.Schema<A, I>) {
    const [found, ...others] = mandates.filter(({ value }) => value.vct === vctOf(kind))
    yield* ensure(found && others.length === 0, `${what} must disclose exactly one ${kind} mandate.`)
    return { ...(yield* shaped(`${what}'s ${kind} mandate`, schema, found?.value)), digest: found?.digest ?? "" }
  })
  return { ...link, kid, mandate }
})
type Link = Effect.Effect.Success<ReturnType<typeof verifyLink>>

const purchaseIn = Effect.fnUntraced(function* (paying: Link, buying: Link, { audiences }: Trust) {
  const [payment, checkout] = [yield* paying.mandate("payment", Payment), yield* buying.mandate("checkout", Checkout)]
  const hash = yield* digestOf(checkout.checkout_jwt)
  yield* ensure(
    checkout.checkout_hash === hash && payment.transaction_id === hash,
    "The payment is for another checkout.",
  )
  const isAddressed = audiences.length === 0 || audiences.includes(paying.aud) || audiences.includes(buying.aud)
  yield* ensure(isAddressed, "The purchase is addressed to none of verifiable_intent.audiences.")
  const { amount, currency } = payment.payment_amount ?? (yield* shaped("The payment", Money, payment))
  return { payment, checkout, facts: { amount, currency, payee: payment.payee, transaction: hash } }
})

const verifyAgent = Effect.fnUntraced(function* (
  what: string,
  token: string,
  view: string,
  user: Link,
  { cnf }: typeof Open.Type,
) {
  const link = yield* verifyLink(what, token, view, cnf.jwk, false)
  yield* ensure(link.kid === cnf.kid, `${what} names another key than the mandate does.`)
  yield* ensure(
    link.nonce !== user.nonce && link.exp - link.iat <= maxAgentSecs,
    `${what} needs its own nonce, and an hour's life at most.`,
  )
  return link
})

/** Fails unless the whole chain holds. Only then are the constraints evaluated, on the values that were signed. */
export const verifyChain = Effect.fnUntraced(function* ({ l1, l2, l2_checkout = l2, l3a, l3b }: Chain, trust: Trust) {
  const [iss, kid, typ] = yield* attempt("L1 or L2", async () => {
    const [root = "", mandate = ""] = [l1, l2].map((token) => token.split("~")[0])
    return [decodeJwt(root).iss, decodeProtectedHeader(root).kid, decodeProtectedHeader(mandate).typ]
  })
  const issuer = trust.issuers.find((each) => each.iss === iss && each.kid === kid)
  yield* ensure(issuer, "L1 is signed by none of verifiable_intent.issuers.")
  const root = yield* shaped("L1", Root, (yield* verifySigned("L1", l1, issuer ?? {}, "sd+jwt")).payload)
  const isOpen = typ === "kb-sd-jwt+kb"
  const user = yield* verifyLink("L2", l2, l1, root.cnf.jwk, isOpen)
  yield* ensure(
    isOpen ? l3a && l3b : !l3a && !l3b,
    "An autonomous mandate needs l3a and l3b, and an immediate one neither.",
  )
  if (!l3a || !l3b)
    return { mode: "immediate", user: root.sub, ...(yield* purchaseIn(user, user, trust)).facts, constraints: [] }

  yield* ensure(user.exp <= root.exp, "L2 outlives L1.")
  yield* ensure(l2.split("~")[0] === l2_checkout.split("~")[0], "l2 and l2_checkout are different mandates.")
  const mayPay = yield* user.mandate("payment", OpenPayment)
  const mayBuy = yield* (yield* verifyLink("L2", l2_checkout, l1, root.cnf.jwk, true)).mandate("checkout", Open)
  yield* ensure(Schema.equivalence(Open.fields.cnf)(mayPay.cnf, mayBuy.cnf), "The two mandates name different agents.")
  yield* ensure(
    mayPay.constraints.some(({ type }) => type === "payment.reference"),
    "The two mandates are not paired.",
  )

  const paying = yield* verifyAgent("L3a", l3a, l2, user, mayPay)
  const { payment, checkout, facts } = yield* purchaseIn(
    paying,
    yield* verifyAgent("L3b", l3b, l2_checkout, user, mayBuy),
    trust,
  )
  yield* ensure(
    Schema.equivalence(Instrument)(payment.payment_instrument, mayPay.payment_instrument),
    "L3a pays with another instrument.",
  )
  const purchase = {
    ...facts,
    checkoutJwt: checkout.checkout_jwt,
    lineItems: checkout.line_items,
    mandate: mayBuy.digest,
  }
  return {
    mode: "autonomous",
    user: root.sub,
    ...facts,
    constraints: yield* evaluate([...mayBuy.constraints, ...mayPay.constraints], purchase),
  }
})
