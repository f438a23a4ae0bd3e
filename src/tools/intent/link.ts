import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Absent, delegatedIn, digestOf, ensure, pooled, type PublicKey, shaped, verifySigned } from "./credentials.ts"

const { Struct, String: Word } = Schema

const Claims = Struct({
  nonce: Word,
  aud: Word,
  iat: Schema.Int,
  exp: Schema.Int,
  sd_hash: Word,
  cnf: Absent,
  _sd: Schema.optional(Schema.Array(Word)),
  delegate_payload: Schema.Array(Struct({ "...": Word })),
})

const isMandate = Schema.is(Struct({ vct: Schema.Unknown.pipe(Schema.filter((vct) => vct !== undefined)) }))

interface Layer {
  readonly name: string
  readonly token: string
  /** Another presentation of this token. It may disclose a merchant or a product that this one's mandate lists. */
  readonly otherView?: string | undefined
  readonly parent: string
  readonly key: typeof PublicKey.Type
  /** Whether its mandates set limits for an agent, instead of stating a purchase. */
  readonly isOpen: boolean
}

/** A layer that is signed with `key` and bound to the one before it. */
export const verifyLink = Effect.fnUntraced(function* ({ name, token, otherView = token, parent, key, isOpen }: Layer) {
  const { payload, kid } = yield* verifySigned(name, token, key, isOpen ? "kb-sd-jwt+kb" : "kb-sd-jwt")
  const link = yield* shaped(name, Claims, payload)
  yield* ensure(link.sd_hash === (yield* digestOf(parent)), `${name} is not bound to the layer before it.`)
  const own = yield* Effect.forEach(token.split("~").slice(1), digestOf)
  const entries = yield* delegatedIn(name, pooled(token, otherView), link.delegate_payload, link._sd)
  const mandates = entries.flatMap(({ digest, value }) =>
    own.includes(digest) && isMandate(value) ? { digest, value } : [],
  )
  // The draft's earlier revision has no version at the end.
  const isOf = (kind: string, vct: unknown) =>
    ["", ".1"].some((version) => vct === `mandate.${kind}${isOpen ? ".open" : ""}${version}`)
  const isKnown = mandates.every(({ value }) => isOf("checkout", value.vct) || isOf("payment", value.vct))
  yield* ensure(isKnown, `${name} has a mandate of a type that does not belong in it.`)

  const mandate = Effect.fnUntraced(function* <A, I>(kind: "checkout" | "payment", schema: Schema.Schema<A, I>) {
    const [found, ...others] = mandates.filter(({ value }) => isOf(kind, value.vct))
    yield* ensure(found && others.length === 0, `${name} must disclose exactly one ${kind} mandate.`)
    return { ...(yield* shaped(`${name}'s ${kind} mandate`, schema, found?.value)), digest: found?.digest ?? "" }
  })
  return { ...link, kid, mandate }
})

export type Link = Effect.Effect.Success<ReturnType<typeof verifyLink>>
