import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import { createHash } from "node:crypto"
import { webhooksConfig } from "../../services/config/webhooks.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Secrets } from "../../services/Secrets.ts"
import type { Route } from "../../services/Webhooks.ts"
import { makeBell } from "../schedules/bell.ts"
import { enqueue } from "../schedules/rows.ts"
import { storeOf } from "../schedules/tables.ts"
import { Database, type Query } from "../stores/Database.ts"
import { routeNamed, secretNameOf, sourceOf } from "./routes.ts"
import { type Headers, isAuthentic, isTimestamped, statedIn, timestampOf } from "./verify.ts"

export interface Reception {
  readonly status: number
  readonly message: string
  readonly run?: string
  readonly retryAfterSecs?: number
}

const minuteMs = 60_000

/** GitHub can be set to send its JSON in a form's `payload` field. */
const payloadOf = (body: Uint8Array) =>
  Either.try(() => {
    const raw = new TextDecoder("utf-8", { fatal: true }).decode(body)
    const text = raw.startsWith("payload=") ? (new URLSearchParams(raw).get("payload") ?? "") : raw
    const value: unknown = JSON.parse(text)
    return { text, value }
  })

const textAt = (value: unknown, key: string) =>
  Predicate.hasProperty(value, key) && typeof value[key] === "string" ? value[key] : undefined

/** Why a delivery that is authentic and wanted gets no run, if so. */
const whyNot = Effect.fnUntraced(function* (
  query: Query,
  route: Route,
  key: string | undefined,
  now: number,
  maxWaiting: number,
) {
  const { name, ratePerMinute = 30 } = route
  if (key && (yield* query("SELECT 1 FROM webhook_deliveries WHERE route = ? AND key = ?", [name, key])).length > 0) {
    return { status: 202, message: "Ignored: it has been delivered before." }
  }
  const oldestCounted = "SELECT at FROM webhook_deliveries WHERE route = ? AND at > ? ORDER BY at DESC LIMIT 1 OFFSET ?"
  const [oldest] = yield* query<{ at: number }>(oldestCounted, [name, now - minuteMs, ratePerMinute - 1])
  if (oldest)
    return {
      status: 429,
      message: "Too many deliveries.",
      retryAfterSecs: Math.ceil((oldest.at + minuteMs - now) / 1000),
    }
  const waiting = "SELECT 1 FROM errands WHERE act_at IS NOT NULL AND source = ? LIMIT 1 OFFSET ?"
  const isFull = (yield* query(waiting, [sourceOf(name), maxWaiting - 1])).length > 0
  return isFull ? { status: 429, message: "Too many deliveries are waiting.", retryAfterSecs: 60 } : undefined
})

/** Judges one delivery. It is accepted only once its run is on disk. `read` gives nothing for a body past the limit. */
export const receive = Effect.fnUntraced(function* (
  name: string,
  headers: Headers,
  read: (maxBytes: number) => Effect.Effect<Uint8Array | undefined>,
) {
  const store = storeOf(yield* Database)
  const config = webhooksConfig.of(yield* (yield* ConfigGeneration).current())
  const route = config.enabled ? yield* routeNamed(store.read, name) : undefined
  if (!route || route.enabled === false) return { status: 404, message: "There is no such route." }
  const { maxBodyBytes = 2 ** 20, events = [], task, principal, destination, alert } = route
  const body = yield* read(maxBodyBytes)
  if (!body) return { status: 413, message: `A delivery has at most ${maxBodyBytes} bytes.` }

  const now = yield* Clock.currentTimeMillis
  const secret = (yield* Secrets).find(secretNameOf(name))
  if (!secret) return { status: 503, message: "The route has no secret." }
  const { signature, ...stated } = statedIn(route, headers)
  if (!signature || !isAuthentic(route, Redacted.value(secret), signature, body, now))
    return { status: 401, message: "The signature is missing, wrong or too old." }
  const payload = Either.getOrUndefined(payloadOf(body))
  if (!payload) return { status: 400, message: "The body must be JSON in UTF-8." }
  const { event, delivery } =
    route.verification === "stripe"
      ? { event: textAt(payload.value, "type"), delivery: textAt(payload.value, "id") }
      : stated
  if (events.length > 0 && !events.includes(event ?? ""))
    return { status: 202, message: "Ignored: the route does not take this event." }

  const identity = delivery ?? (isTimestamped(route) ? `${timestampOf(signature)}.${payload.text}` : undefined)
  const key = identity && createHash("sha256").update(identity).digest("base64url")
  const missing = payload.text.length - config.payload_chars
  const shown =
    missing > 0 ? `${payload.text.slice(0, config.payload_chars)}\n[Cut: ${missing} more characters.]` : payload.text
  const attachment = `${event ? `Event: ${event}\n` : ""}${shown}`
  const order = {
    title: `webhook "${name}"`,
    task,
    principal,
    destination,
    alert,
    attachment,
    hook: { route: name, payloadAt: attachment.length - shown.length },
    timeoutSecs: config.timeout_secs,
  }
  const reception = yield* store.write(
    Effect.fnUntraced(function* (query) {
      const horizon = now - Math.max(config.dedupe_secs * 1000, minuteMs)
      yield* query("DELETE FROM webhook_deliveries WHERE route = ? AND at < ?", [name, horizon])
      const refusal = yield* whyNot(query, route, key, now, config.max_waiting)
      if (refusal) return refusal
      const run = yield* enqueue(query, sourceOf(name), order, now, now)
      yield* query("INSERT INTO webhook_deliveries VALUES (?, ?, ?)", [name, key ?? run, now])
      return { status: 202, message: "Accepted.", run }
    }),
  )
  ;(yield* makeBell).latch.unsafeOpen()
  return reception
})
