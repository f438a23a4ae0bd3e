import { decodeSdJwt } from "@sd-jwt/core"
import * as Clock from "effect/Clock"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { base64url, type JWK, jwtVerify } from "jose"
import { messageOf } from "../../../services/causes.ts"
import { firstIssue } from "../kit/firstIssue.ts"

export class IntentError extends Data.TaggedError("IntentError")<{ readonly message: string }> {}

const skewSecs = 300
const maxReferences = 500
const isReference = Schema.is(Schema.Struct({ "...": Schema.String }))

export const attempt = <A>(what: string, work: () => Promise<A>) =>
  Effect.tryPromise({ try: work, catch: (cause) => new IntentError({ message: `${what}: ${messageOf(cause)}` }) })

export const ensure = (holds: unknown, message: string) =>
  holds ? Effect.void : Effect.fail(new IntentError({ message }))

export const shaped = <A, I>(what: string, schema: Schema.Schema<A, I>, value: unknown) =>
  Effect.mapError(
    Schema.decodeUnknown(schema)(value, { onExcessProperty: "preserve" }),
    (error) => new IntentError({ message: `${what}: ${firstIssue(error)}` }),
  )

export const hasher = async (data: string | ArrayBuffer) =>
  new Uint8Array(
    await crypto.subtle.digest("SHA-256", typeof data === "string" ? new TextEncoder().encode(data) : data),
  )

export const digestOf = (text: string) => Effect.promise(async () => base64url.encode(await hasher(text)))

export const nowSecs = Effect.map(Clock.currentTimeMillis, (millis) => Math.floor(millis / 1000))

export const Absent = Schema.optional(Schema.Never)
export const PublicKey = Schema.Struct({
  kty: Schema.Literal("EC"),
  crv: Schema.Literal("P-256"),
  x: Schema.String,
  y: Schema.String,
})

/** Checks the signature, the type and the times, and gives what was signed. */
export const verifySigned = Effect.fnUntraced(function* (what: string, token: string, { x, y }: JWK, typ: string) {
  const now = yield* nowSecs
  const options = { algorithms: ["ES256"], typ, clockTolerance: skewSecs, currentDate: new Date(now * 1000) }
  const verified = yield* attempt(what, () =>
    jwtVerify(token.split("~")[0] ?? "", { kty: "EC", crv: "P-256", x, y }, options),
  )
  const Common = Schema.Struct({ iat: Schema.Int, exp: Schema.Int, _sd_alg: Schema.Literal("sha-256") })
  const { iat } = yield* shaped(what, Common, verified.payload)
  yield* ensure(iat <= now + skewSecs, `${what} was issued in the future.`)
  return { payload: verified.payload, kid: verified.protectedHeader.kid }
})

/** The JWT of the first, with the disclosures of all. Each is still vouched for by its digest. */
export const pooled = (...views: ReadonlyArray<string>) => {
  const disclosures = new Set(views.flatMap((view) => view.split("~").slice(1).filter(Boolean)))
  return [views[0]?.split("~")[0], ...disclosures, ""].join("~")
}

/**
 * The entries of `delegate_payload` by digest. Whatever was not disclosed stands as `{ withheld: true }`: were it left
 * out, the holder could drop a constraint, or make a list of products look empty, which means any product.
 */
export const delegatedIn = (
  what: string,
  token: string,
  delegated: ReadonlyArray<{ readonly "...": string }>,
  signed: ReadonlyArray<string> = [],
) =>
  attempt(what, async () => {
    const { disclosures } = await decodeSdJwt(token, hasher)
    const elements = new Map(
      disclosures.flatMap(({ key, _digest, value }) => (key === undefined ? [[_digest, value]] : [])),
    )
    const unused = new Set([...elements.keys()].filter((digest) => !signed.includes(digest ?? "")))
    let references = 0
    // A merchant that both mandates list is referred to twice, which SD-JWT libraries refuse to unpack.
    const unpack = (key: string, value: unknown): unknown => {
      if (key === "_sd") throw new Error("A mandate has fields that could be withheld.")
      if (!isReference(value)) return value
      if (++references > maxReferences) throw new Error(`It has over ${maxReferences} references.`)
      unused.delete(value["..."])
      return JSON.parse(JSON.stringify(elements.get(value["..."]) ?? { withheld: true }), unpack)
    }
    const entries = delegated.map((reference) => ({ digest: reference["..."], value: unpack("", reference) }))
    if (unused.size > 0) throw new Error("Unreferenced disclosure.")
    return entries
  })
