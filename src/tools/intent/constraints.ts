import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeJwt } from "jose"
import { attempt, ensure, IntentError, shaped } from "./credentials.ts"

const { Struct, optional, String: Word, NonNegativeInt: Whole, Array: List } = Schema

export const Party = Struct({ id: optional(Word), name: optional(Word), website: optional(Word) })
export const Constraint = Struct({ type: Word }, Schema.Record({ key: Word, value: Schema.Unknown }))

/** What the agent signed. */
export interface Purchase {
  readonly amount: number
  readonly currency: string
  readonly payee: typeof Party.Type
  readonly checkoutJwt: string
  readonly lineItems: unknown
  /** The digest of the user's checkout mandate that it was signed under. */
  readonly mandate: string
}

const Named = Struct({ id: optional(Word) })
const Cart = Schema.NonEmptyArray(
  Struct({ ...Named.fields, item: optional(Named), sku: optional(Word), quantity: Whole }),
)
const Line = Struct({ acceptable_items: optional(List(Named)), quantity: optional(Whole) })
const maxUnits = 1000

const isAmong = (party: typeof Party.Type, allowed: ReadonlyArray<typeof Party.Type>) =>
  allowed.some(({ id, name, website }) =>
    id && party.id ? id === party.id : name && website && name === party.name && website === party.website,
  )

/** Whether each unit can be given a place of its own in a line that accepts it, moving earlier ones as need be. */
const fitsLines = (units: ReadonlyArray<string | undefined>, lines: ReadonlyArray<typeof Line.Type>) => {
  const slots = lines.map((line) => ({ ...line, held: Arr.empty<string | undefined>() }))
  const place = (unit: string | undefined, tried: Set<object>): boolean =>
    slots.some((slot) => {
      const { acceptable_items: accepted, quantity = 0, held } = slot
      if (tried.has(slot) || !(accepted?.length === 0 || accepted?.some(({ id }) => id && id === unit))) return false
      tried.add(slot)
      const free = held.length < quantity ? held.length : held.findIndex((other) => place(other, tried))
      if (free >= 0) held[free] = unit
      return free >= 0
    })
  return units.every((unit) => place(unit, new Set()))
}

/** A field that the rule does not know could narrow it, so it makes the constraint one that cannot be evaluated. */
const rule =
  <A, I>(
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

const rules = new Map(
  Object.entries({
    "payment.amount": rule(
      Struct({ currency: Word, min: optional(Whole), max: optional(Whole) }),
      ({ currency, min = 0, max = Infinity }, paid) =>
        ensure(
          paid.currency === currency && paid.amount >= min && paid.amount <= max,
          `${paid.amount} ${paid.currency} is outside ${min} to ${max} ${currency}.`,
        ),
    ),
    "payment.allowed_payee": rule(Struct({ allowed_payees: List(Party) }), ({ allowed_payees }, { payee }) =>
      ensure(isAmong(payee, allowed_payees), "The payee is not among those disclosed."),
    ),
    "payment.reference": rule(Struct({ conditional_transaction_id: Word }), (terms, { mandate }) =>
      ensure(terms.conditional_transaction_id === mandate, "It belongs to another checkout mandate."),
    ),
    "mandate.checkout.allowed_merchant": rule(
      Struct({ allowed_merchants: List(Party) }),
      ({ allowed_merchants }, { checkoutJwt }) =>
        attempt("The checkout", async () => decodeJwt(checkoutJwt)).pipe(
          Effect.flatMap((checkout) => shaped("The merchant", Party, checkout["merchant"] ?? checkout)),
          Effect.flatMap((merchant) =>
            ensure(isAmong(merchant, allowed_merchants), "The merchant is not among those disclosed."),
          ),
        ),
    ),
    "mandate.checkout.line_items": rule(Struct({ items: List(Line) }), ({ items }, { lineItems }) =>
      Effect.gen(function* () {
        const cart = yield* shaped("The cart", Cart, lineItems)
        yield* ensure(
          cart.reduce((sum, { quantity }) => sum + quantity, 0) <= maxUnits,
          `The cart has over ${maxUnits} units.`,
        )
        const units = cart.flatMap(({ item, id, sku, quantity }) =>
          Array.from({ length: quantity }, () => item?.id ?? id ?? sku),
        )
        yield* ensure(fitsLines(units, items), "The cart has other products, or more of them, than were allowed.")
      }),
    ),
  }),
)

/** Budgets and recurrence depend on earlier payments, which only the payment network knows. They fail like any unknown type. */
export const evaluate = (constraints: ReadonlyArray<typeof Constraint.Type>, purchase: Purchase) =>
  Effect.forEach(constraints, (constraint) =>
    Effect.match(
      rules.get(constraint.type)?.(constraint, purchase) ??
        Effect.fail(new IntentError({ message: "It cannot be evaluated here." })),
      {
        onSuccess: () => ({ type: constraint.type, violation: undefined }),
        onFailure: ({ message }) => ({ type: constraint.type, violation: message }),
      },
    ),
  )
