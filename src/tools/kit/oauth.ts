import * as Effect from "effect/Effect"
import * as Hash from "effect/Hash"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { ApiError, connect, MaybeText } from "./api.ts"

/** Credentials are as the config has them, so each may hold `${NAME}`. */
export interface SignIn {
  readonly name: string
  readonly tool: string
  readonly tokenUrl: string
  readonly clientId: string
  readonly clientSecret?: string | undefined
  readonly scope?: string
  /** `tokens` starts from ones that the operator supplies. */
  readonly flow:
    | { readonly type: "client_credentials" }
    | { readonly type: "device_code"; readonly url: string }
    | { readonly type: "tokens"; readonly access?: string; readonly refresh: string }
}

const Tokens = Schema.Struct({ access_token: Schema.String, refresh_token: MaybeText })
const DeviceCode = Schema.Struct({
  device_code: Schema.String,
  user_code: Schema.String,
  verification_uri: Schema.String,
})

/** A refresh token may work only once, so calls that find the access token expired share one refresh. */
const renewing = Effect.unsafeMakeSemaphore(1)

/** The `token` of a vendor that uses OAuth 2. What it is granted is kept in the encrypted store. */
export const oauth = Effect.fnUntraced(function* (signIn: SignIn) {
  const { name, tool, flow, scope } = signIn
  const secrets = yield* Secrets
  const context = yield* Effect.context<Http>()
  const reveal = (value: string) => Effect.map(secrets.resolve(value), Redacted.value)
  const supplied = flow.type === "tokens" ? [flow.access ?? "", flow.refresh] : []
  const known = yield* Effect.forEach([signIn.clientId, ...supplied], (value) =>
    Effect.orElseSucceed(reveal(value), () => ""),
  )
  const [, suppliedAccess] = known
  // Other credentials in the config start afresh, and never act as the account that was signed in before.
  const account = (Hash.string(JSON.stringify([signIn.tokenUrl, flow.type, scope, known])) >>> 0).toString(36)
  const nameOf = (kind: string) => `${tool}_${kind}_${account}`.toUpperCase()
  const kept = (kind: string) => {
    const secret = secrets.find(nameOf(kind))
    return secret && Redacted.value(secret)
  }
  const keep = (kind: string, value: string) => secrets.set(nameOf(kind), Redacted.make(value))

  const post = Effect.fnUntraced(function* <A, I>(schema: Schema.Schema<A, I>, url: string, fields: object) {
    const api = yield* Effect.provide(connect({ name: `${name}'s sign-in`, tool, base: url }), context)
    const secret = signIn.clientSecret && { client_secret: yield* reveal(signIn.clientSecret) }
    const form = { client_id: yield* reveal(signIn.clientId), ...secret, ...(scope && { scope }), ...fields }
    return yield* api.read(schema, "", { body: { form } })
  })

  const grant = Effect.fnUntraced(function* (fields: object) {
    const { access_token, refresh_token } = yield* post(Tokens, signIn.tokenUrl, fields)
    if (refresh_token) yield* keep("refresh", refresh_token)
    yield* keep("access", access_token)
    return access_token
  })
  const refreshWith = (refresh_token: string) => grant({ grant_type: "refresh_token", refresh_token })

  /** Nothing waits for the person: the call says where to sign in, and the next one picks up the result. */
  const askPerson = Effect.fnUntraced(function* (url: string) {
    const { device_code, user_code, verification_uri } = yield* post(DeviceCode, url, {})
    yield* keep("device", device_code)
    const message = `Ask the user to open ${verification_uri} and enter the code ${user_code}, then call again.`
    return yield* new ApiError({ message })
  })

  const isStale = (error: unknown) =>
    error instanceof ApiError && error.status === 400 && !/authorization_pending|slow_down/.test(error.message)

  const byDevice = (url: string) => {
    const [device_code, refresh] = [kept("device"), kept("refresh")]
    const granted = device_code
      ? Effect.tap(grant({ grant_type: "urn:ietf:params:oauth:grant-type:device_code", device_code }), () =>
          secrets.remove(nameOf("device")),
        )
      : refresh && refreshWith(refresh)
    return granted ? Effect.catchIf(granted, isStale, () => askPerson(url)) : askPerson(url)
  }

  const renew = Effect.fnUntraced(function* () {
    if (flow.type === "client_credentials") return yield* grant({ grant_type: flow.type })
    if (flow.type === "device_code") return yield* byDevice(flow.url)
    return yield* refreshWith(kept("refresh") ?? (yield* reveal(flow.refresh)))
  })

  return (refused?: string) => {
    const current = () => {
      const token = kept("access") ?? suppliedAccess
      return token === refused ? undefined : token
    }
    const orRenewed = (otherwise: ReturnType<typeof renew>) =>
      Effect.flatMap(Effect.sync(current), (token) => (token ? Effect.succeed(token) : otherwise))
    // Were it stopped between the grant and the save, the only working refresh token would be lost.
    return orRenewed(renewing.withPermits(1)(orRenewed(Effect.uninterruptible(Effect.suspend(renew)))))
  }
})
