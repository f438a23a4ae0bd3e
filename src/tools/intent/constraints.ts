import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeJwt } from "jose"
import { valueIn } from "../../../services/config/Section.ts"
import { attempt, ensure, IntentError, shaped } from "./credentials.ts"

const { Struct, optional, String: Word, NonNegativeInt: Whole, Array: List } = Schema

export const Party = Struct({ id: optional(Word), name: optional(Word), website: optional(Word) })
export const Constraint = Struct({ type: Word }, Schema.Record({ key: Word, value: Schema.Unknown }))

/** What the agent signed for the payment network. */
export interface Paid {
  readonly amount: number
  readonly currency: string
  readonly payee: typeof Party.Type
  /** The digests that the user's checkout mandate may have. */
  readonly checkoutMandates: ReadonlyArray<string>
}

/** What the agent signed for the merchant. */
export interface Bought {
  readonly checkout_jwt: string
  readonly line_items?: unknown
}

const Named = Struct({ id: optional(Word), sku: optional(Word) })
const Cart = Schema.NonEmptyArray(Struct({ ...Named.fields, item: optional(Named), quantity: Whole }))
const Line = Struct({ acceptable_items: optional(List(Named)), quantity: optional(Whole) })
const maxUnits = 1000

const isAmong = (party: typeof Party.Type, allowed: ReadonlyArray<typeof Party.Type>) =>
  allowed.some(({ id, name, website }) =>
    id && party.id ? id === party.id : name && website && name === party.name && website === party.website,
  )

type Line = typeof Line.Type

const accepts = ({ acceptable_items: accepted }: Line, unit: string | undefined) =>
  accepted?.length === 0 || (unit !== undefined && accepted?.some(({ id, sku }) => (id ?? sku) === unit) === true)

/** Whether each can be given room of its own in a place that it fits, moving earlier ones as need be. */
const allFit = <A, Place>(
  all: ReadonlyArray<A>,
  places: ReadonlyArray<Place>,
  roomIn: (place: Place) => number,
  fits: (one: A, place: Place) => boolean,
) => {
  const slots = places.map((place) => ({ place, held: Arr.empty<A>() }))
  const put = (one: A, tried: Set<object>): boolean =>
    slots.some((slot) => {
      const { place, held } = slot
      if (tried.has(slot) || !fits(one, place)) return false
      tried.add(slot)
      const free = held.length < roomIn(place) ? held.length : held.findIndex((other) => put(other, tried))
      if (free >= 0) held[free] = one
      return free >= 0
    })
  return all.every((one) => put(one, new Set()))
}

const claimsOf = (jwt: string) => attempt("The checkout", async () => decodeJwt(jwt))

/** The draft leaves a checkout's shape open. Whatever cart it states counts, and so does the agent's own account. */
const cartsOf = Effect.fnUntraced(function* ({ checkout_jwt, line_items }: Bought) {
  const checkout = yield* Effect.orElseSucceed(claimsOf(checkout_jwt), () => ({}))
  const stated = [["line_items"], ["items"], ["cart", "items"]].map((key) => valueIn(checkout, key))
  const carts = [line_items, ...stated].filter((cart) => cart !== undefined)
  yield* ensure(carts.length > 0, "Neither the checkout nor L3b lists what was bought.")
  return yield* Effect.forEach(carts, (cart) => shaped("The cart", Cart, cart))
})

const Lines = Struct({ items: List(Line), match_mode: optional(Schema.Literal("minimum", "exact")) })

const checkLines = Effect.fnUntraced(function* ({ items, match_mode }: typeof Lines.Type, bought: Bought) {
  for (const cart of yield* cartsOf(bought)) {
    const total = cart.reduce((sum, { quantity }) => sum + quantity, 0)
    yield* ensure(total <= maxUnits, `The cart has over ${maxUnits} units.`)
    const units = cart.flatMap(({ item, id, sku, quantity }) =>
      Array.from({ length: quantity }, () => item?.id ?? id ?? sku),
    )
    const isWithin = allFit(
      units,
      items,
      ({ quantity = 0 }) => quantity,
      (unit, line) => accepts(line, unit),
    )
    yield* ensure(isWithin, "The cart has other products, or more of them, than were allowed.")
    const required = match_mode === "exact" ? items.filter((line) => line.acceptable_items?.length !== 0) : []
    yield* ensure(
      allFit(required, units, () => 1, accepts),
      "The cart lacks a product that was required.",
    )
  }
})

/** A field that the rule does not know could narrow it, so it makes the constraint one that cannot be evaluated. */
const rule =
  <A, I, Purchase>(
    schema: Schema.Schema<A, I> & { fields: object },
    check: (terms: A, purchase: Purchase) => Effect.Effect<void, IntentError>,
  ) =>
  ({ type: _, ...terms }: typeof Constraint.Type, purchase: Purchase) => {
    const unknown = Object.keys(terms).find((key) => !Object.hasOwn(schema.fields, key))
    const known = Effect.zipRight(
      ensure(!unknown, `Its field ${unknown} cannot be evaluated.`),
      shaped("Its terms", schema, terms),
    )
    return Effect.flatMap(known, (read) => check(read, purchase))
  }

type Rules<Purchase> = Readonly<
  Record<string, (constraint: typeof Constraint.Type, purchase: Purchase) => Effect.Effect<void, IntentError>>
>

const Parties = List(Party)

const checkPayee = (allowed: typeof Parties.Type, { payee }: Paid) =>
  ensure(isAmong(payee, allowed), "The payee is not among those disclosed.")

const checkMerchant = Effect.fnUntraced(function* (allowed: typeof Parties.Type, { checkout_jwt }: Bought) {
  const checkout = yield* claimsOf(checkout_jwt)
  const merchant = yield* shaped("The merchant", Party, checkout["merchant"] ?? checkout)
  yield* ensure(isAmong(merchant, allowed), "The merchant is not among those disclosed.")
})

const amountRange = rule(
  Struct({ currency: Word, min: optional(Whole), max: optional(Whole) }),
  ({ currency, min = 0, max = Infinity }, paid: Paid) =>
    ensure(
      paid.currency === currency && paid.amount >= min && paid.amount <= max,
      `${paid.amount} ${paid.currency} is outside ${min} to ${max} ${currency}.`,
    ),
)

const reference = rule(Struct({ conditional_transaction_id: Word }), (terms, { checkoutMandates }: Paid) =>
  ensure(checkoutMandates.includes(terms.conditional_transaction_id), "It belongs to another checkout mandate."),
)

// Both revisions of the draft are in use. The names of the earlier one come second.
export const paymentRules: Rules<Paid> = {
  "mandate.payment.amount_range": amountRange,
  "mandate.payment.allowed_payees": rule(Struct({ allowed: Parties }), (terms, paid: Paid) =>
    checkPayee(terms.allowed, paid),
  ),
  "mandate.payment.reference": reference,
  "payment.amount": amountRange,
  "payment.allowed_payee": rule(Struct({ allowed_payees: Parties }), (terms, paid: Paid) =>
    checkPayee(terms.allowed_payees, paid),
  ),
  "payment.reference": reference,
}

export const checkoutRules: Rules<Bought> = {
  "mandate.checkout.line_items": rule(Lines, checkLines),
  "mandate.checkout.allowed_merchants": rule(Struct({ allowed: Parties }), (terms, bought: Bought) =>
    checkMerchant(terms.allowed, bought),
  ),
  "mandate.checkout.allowed_merchant": rule(Struct({ allowed_merchants: Parties }), (terms, bought: Bought) =>
    checkMerchant(terms.allowed_merchants, bought),
  ),
}

/** Budgets and recurrence depend on earlier payments, which only the payment network knows. They fail like any unknown type. */
export const evaluate = <Purchase>(
  rules: Rules<Purchase>,
  constraints: ReadonlyArray<typeof Constraint.Type>,
  purchase: Purchase,
) =>
  Effect.forEach(constraints, (constraint) =>
    Effect.match(
      (Object.hasOwn(rules, constraint.type) && rules[constraint.type]?.(constraint, purchase)) ||
        Effect.fail(new IntentError({ message: "It cannot be evaluated here." })),
      {
        onSuccess: () => ({ type: constraint.type, violation: undefined }),
        onFailure: ({ message }) => ({ type: constraint.type, violation: message }),
      },
    ),
  )
