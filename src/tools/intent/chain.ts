import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeJwt, decodeProtectedHeader } from "jose"
import type { verifiableIntentConfig } from "../../../services/config/intent.ts"
import { described, Text } from "../../tool/input.ts"
import { checkoutRules, Constraint, evaluate, Party, paymentRules } from "./constraints.ts"
import { Absent, attempt, digestOf, ensure, PublicKey, shaped, verifySigned } from "./credentials.ts"
import { type Link, verifyLink } from "./link.ts"

const { Struct, optional, String: Word } = Schema
const Token = Text.pipe(Schema.maxLength(200_000))

export const Chain = Struct({
  l1: described(Token, "The issuer's credential"),
  l2: described(Token, "The user's mandate; with l3a, as it was presented to the payment network"),
  l2_checkout: optional(described(Token, "The mandate as it was presented to the merchant, if that differs")),
  l3a: optional(described(Token, "The agent's payment")),
  l3b: optional(described(Token, "The agent's checkout")),
  role: optional(described(Schema.Literal("network", "merchant"), "Verify only this party's half: l3a, or l3b")),
})
export type Chain = typeof Chain.Type
export type Trust = Pick<ReturnType<typeof verifiableIntentConfig.of>, "issuers" | "audiences">

const Root = Struct({
  sub: Word,
  exp: Schema.Int,
  vct: Word.pipe(Schema.filter((vct) => URL.canParse(vct))),
  cnf: Struct({ jwk: PublicKey }),
  sd_hash: Absent,
  card_id: optional(Word),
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
const AgentKey = Struct({ kid: optional(Word), jwk: Struct({ ...PublicKey.fields, kid: optional(Word) }) })
const Open = Struct({ cnf: AgentKey, constraints: Schema.NonEmptyArray(Constraint) })
const OpenPayment = Struct({ ...Open.fields, payment_instrument: Instrument })

const maxAgentSecs = 3600

type Root = typeof Root.Type

const paymentIn = Effect.fnUntraced(function* (link: Link, { card_id }: Root) {
  const payment = yield* link.mandate("payment", Payment)
  const instrument = payment.payment_instrument
  yield* ensure(card_id === undefined || card_id === instrument.id, "The payment is not by the card that L1 names.")
  const { amount, currency } = payment.payment_amount ?? (yield* shaped("The payment", Money, payment))
  return {
    aud: link.aud,
    instrument,
    facts: { amount, currency, payee: payment.payee, transaction: payment.transaction_id },
  }
})

const checkoutIn = Effect.fnUntraced(function* (link: Link) {
  const checkout = yield* link.mandate("checkout", Checkout)
  const transaction = yield* digestOf(checkout.checkout_jwt)
  yield* ensure(checkout.checkout_hash === transaction, "The checkout does not have the hash that was signed.")
  return { aud: link.aud, checkout, facts: { transaction } }
})

interface Half {
  readonly aud: string
  readonly facts: { readonly transaction: string }
}

const ensureOnePurchase = (halves: ReadonlyArray<Half | undefined>, { audiences }: Trust) => {
  const given = halves.filter((half) => half !== undefined)
  return Effect.zipRight(
    ensure(new Set(given.map(({ facts }) => facts.transaction)).size === 1, "The payment is for another checkout."),
    ensure(
      audiences.length === 0 || given.some(({ aud }) => audiences.includes(aud)),
      "The purchase is addressed to none of verifiable_intent.audiences.",
    ),
  )
}

const verifyAgent = Effect.fnUntraced(function* (
  name: string,
  token: string,
  view: string,
  user: Link,
  { cnf }: typeof Open.Type,
) {
  const link = yield* verifyLink({ name, token, parent: view, key: cnf.jwk, isOpen: false })
  yield* ensure(link.kid && link.kid === (cnf.kid ?? cnf.jwk.kid), `${name} names another key than the mandate does.`)
  yield* ensure(
    link.nonce !== user.nonce && link.exp - link.iat <= maxAgentSecs,
    `${name} needs its own nonce, and an hour's life at most.`,
  )
  return link
})

const verifyPayment = Effect.fnUntraced(function* (l3a: string, view: string, user: Link, root: Root) {
  const terms = yield* user.mandate("payment", OpenPayment)
  const isPaired = terms.constraints.some(({ type }) => /^(mandate\.)?payment\.reference$/.test(type))
  yield* ensure(isPaired, "The two mandates are not paired.")
  const paid = yield* paymentIn(yield* verifyAgent("L3a", l3a, view, user, terms), root)
  const isSame = Schema.equivalence(Instrument)(paid.instrument, terms.payment_instrument)
  yield* ensure(isSame, "L3a pays with another instrument.")
  return { ...paid, terms }
})

const verifyCheckout = Effect.fnUntraced(function* (l3b: string, view: string, user: Link) {
  const terms = yield* user.mandate("checkout", Open)
  return { ...(yield* checkoutIn(yield* verifyAgent("L3b", l3b, view, user, terms))), terms }
})

const verifyAutonomous = Effect.fnUntraced(function* (chain: Chain, root: Root, trust: Trust) {
  const { l1, l2, l2_checkout = l2, l3a, l3b, role } = chain
  yield* ensure(
    Boolean(l3a) === (role !== "merchant") && Boolean(l3b) === (role !== "network"),
    "An autonomous mandate needs l3a and l3b, or only l3a with the role network, or only l3b with the role merchant.",
  )
  yield* ensure(l2.split("~")[0] === l2_checkout.split("~")[0], "l2 and l2_checkout are different mandates.")
  const userIn = (token: string, otherView: string) =>
    verifyLink({ name: "L2", token, otherView, parent: l1, key: root.cnf.jwk, isOpen: true })
  const user = yield* userIn(l2, l2_checkout)
  yield* ensure(user.exp <= root.exp, "L2 outlives L1.")

  const paid = l3a ? yield* verifyPayment(l3a, l2, user, root) : undefined
  const bought = l3b ? yield* verifyCheckout(l3b, l2_checkout, yield* userIn(l2_checkout, l2)) : undefined
  const isOneAgent = !paid || !bought || Schema.equivalence(AgentKey)(paid.terms.cnf, bought.terms.cnf)
  yield* ensure(isOneAgent, "The two mandates name different agents.")
  yield* ensureOnePurchase([paid, bought], trust)

  // The network sees of the checkout mandate only that the user signed its digest.
  const checkoutMandates = bought ? [bought.terms.digest] : user.delegate_payload.map((entry) => entry["..."])
  const constraints = [
    ...(bought ? yield* evaluate(checkoutRules, bought.terms.constraints, bought.checkout) : []),
    ...(paid ? yield* evaluate(paymentRules, paid.terms.constraints, { ...paid.facts, checkoutMandates }) : []),
  ]
  return { mode: "autonomous", user: root.sub, role, ...bought?.facts, ...paid?.facts, constraints }
})

const verifyImmediate = Effect.fnUntraced(function* ({ l1, l2, l3a, l3b, role }: Chain, root: Root, trust: Trust) {
  const user = yield* verifyLink({ name: "L2", token: l2, parent: l1, key: root.cnf.jwk, isOpen: false })
  yield* ensure(!l3a && !l3b, "An immediate mandate has no l3a or l3b.")
  const paid = role === "merchant" ? undefined : yield* paymentIn(user, root)
  const bought = role === "network" ? undefined : yield* checkoutIn(user)
  yield* ensureOnePurchase([paid, bought], trust)
  return { mode: "immediate", user: root.sub, role, ...bought?.facts, ...paid?.facts, constraints: [] }
})

/** Fails unless the whole chain holds. Only then are the constraints evaluated, on the values that were signed. */
export const verifyChain = Effect.fnUntraced(function* (chain: Chain, trust: Trust) {
  const [iss, kid, typ] = yield* attempt("L1 or L2", async () => {
    const [root = "", mandate = ""] = [chain.l1, chain.l2].map((token) => token.split("~")[0])
    return [decodeJwt(root).iss, decodeProtectedHeader(root).kid, decodeProtectedHeader(mandate).typ]
  })
  const issuer = trust.issuers.find((each) => each.iss === iss && each.kid === kid)
  yield* ensure(issuer, "L1 is signed by none of verifiable_intent.issuers.")
  const root = yield* shaped("L1", Root, (yield* verifySigned("L1", chain.l1, issuer ?? {}, "sd+jwt")).payload)
  return typ === "kb-sd-jwt+kb"
    ? yield* verifyAutonomous(chain, root, trust)
    : yield* verifyImmediate(chain, root, trust)
})
