import { Disclosure } from "@sd-jwt/core"
import * as Effect from "effect/Effect"
import { type JWK, SignJWT } from "jose"
import type { Constraint, Party } from "./constraints.ts"
import { attempt, digestOf, nowSecs } from "./credentials.ts"

/** A P-256 key. Of one that is only bound, the private part is neither needed nor used. */
export type Key = JWK & { readonly kid: string }

export interface Instrument {
  readonly type: string
  readonly id: string
}

export interface Order {
  /** The merchant's signed checkout. */
  readonly checkout_jwt: string
  readonly line_items?: ReadonlyArray<{ readonly id: string; readonly quantity: number }>
  readonly payment_instrument: Instrument
  readonly payee: typeof Party.Type
  /** In minor units. */
  readonly amount: number
  readonly currency: string
}

const daySecs = 86_400

const publicPart = ({ kty, crv, x, y, kid }: Key) => ({ kty, crv, x, y, kid })
const disclose = (mandate: object) => new Disclosure([crypto.randomUUID(), mandate]).encode()
const present = (jwt: string, ...disclosures: ReadonlyArray<string>) => [jwt, ...disclosures, ""].join("~")

const sign = Effect.fnUntraced(function* (key: Key, typ: string, lifeSecs: number, claims: object) {
  const iat = yield* nowSecs
  const jwt = new SignJWT({ _sd: [], ...claims, iat, exp: iat + lifeSecs, _sd_alg: "sha-256" })
  return yield* attempt("Signing", () => jwt.setProtectedHeader({ alg: "ES256", typ, kid: key.kid }).sign({ ...key }))
})

const delegation = Effect.fnUntraced(function* (parent: string, aud: string, disclosures: ReadonlyArray<string>) {
  const digests = yield* Effect.forEach(disclosures, digestOf)
  const delegate_payload = digests.map((digest) => ({ "...": digest }))
  return { nonce: crypto.randomUUID(), aud, sd_hash: yield* digestOf(parent), _sd: digests, delegate_payload }
})

const finalMandates = ({ checkout_jwt, line_items, amount, currency, ...paying }: Order) =>
  Effect.map(digestOf(checkout_jwt), (hash) => ({
    checkout: disclose({ vct: "mandate.checkout.1", checkout_jwt, checkout_hash: hash, line_items }),
    payment: disclose({
      vct: "mandate.payment.1",
      ...paying,
      transaction_id: hash,
      payment_amount: { amount, currency },
    }),
  }))

/** L1: the issuer binds the user's key, for a year. */
export const issueCredential = (
  issuer: Key,
  user: Key,
  claims: { readonly iss: string; readonly sub: string; readonly vct: string; readonly card_id?: string },
) =>
  Effect.map(sign(issuer, "sd+jwt", 365 * daySecs, { ...claims, cnf: { jwk: publicPart(user) } }), (jwt) =>
    present(jwt),
  )

interface Parties {
  readonly l1: string
  readonly iss: string
  readonly aud: string
}

/** L2, immediate: the user signs the purchase itself. */
export const confirmPurchase = Effect.fnUntraced(function* (user: Key, { l1, iss, aud }: Parties, order: Order) {
  const disclosures = Object.values(yield* finalMandates(order))
  const jwt = yield* sign(user, "kb-sd-jwt", 900, { iss, ...(yield* delegation(l1, aud, disclosures)) })
  return { l1, l2: present(jwt, ...disclosures) }
})

export interface Terms {
  readonly agent: Key
  readonly payment_instrument: Instrument
  readonly checkout: ReadonlyArray<typeof Constraint.Type>
  readonly payment: ReadonlyArray<typeof Constraint.Type>
  /** Default: a day. */
  readonly lifeSecs?: number
}

/** L2, autonomous: the user signs limits for an agent. The network and the merchant each get a view of their own. */
export const delegatePurchase = Effect.fnUntraced(function* (user: Key, { l1, iss, aud }: Parties, terms: Terms) {
  const { agent, payment_instrument, lifeSecs = daySecs } = terms
  const cnf = { jwk: publicPart(agent) }
  const checkout = disclose({ vct: "mandate.checkout.open.1", cnf, constraints: terms.checkout })
  const reference = { type: "mandate.payment.reference", conditional_transaction_id: yield* digestOf(checkout) }
  const payment = disclose({
    vct: "mandate.payment.open.1",
    cnf,
    payment_instrument,
    constraints: [...terms.payment, reference],
  })
  const jwt = yield* sign(user, "kb-sd-jwt+kb", lifeSecs, { iss, ...(yield* delegation(l1, aud, [checkout, payment])) })
  return { l1, l2: present(jwt, payment), l2_checkout: present(jwt, checkout) }
})

/** L3: the agent signs the purchase, which completes the chain. */
export const fulfilPurchase = Effect.fnUntraced(function* (
  agent: Key,
  mandate: { readonly l1: string; readonly l2: string; readonly l2_checkout: string },
  to: { readonly network: string; readonly merchant: string },
  order: Order,
) {
  const { checkout, payment } = yield* finalMandates(order)
  const signed = (view: string, aud: string, disclosure: string) =>
    Effect.flatMap(delegation(view, aud, [disclosure]), (claims) =>
      Effect.map(sign(agent, "kb-sd-jwt", 300, claims), (jwt) => present(jwt, disclosure)),
    )
  return {
    ...mandate,
    l3a: yield* signed(mandate.l2, to.network, payment),
    l3b: yield* signed(mandate.l2_checkout, to.merchant, checkout),
  }
})
