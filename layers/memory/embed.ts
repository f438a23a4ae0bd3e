import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import type { EmbeddingsConfig } from "../../services/config/memory.ts"
import { Http, isSuccess } from "../../services/Http.ts"
import { MemoryError } from "../../services/MemoryPlane.ts"
import { Redactor } from "../../services/Redactor.ts"
import { retryAfterMs } from "../../services/retryAfter.ts"
import { Secrets } from "../../services/Secrets.ts"

/** Gives one vector of length 1 for each text, in order. `waits` is how often a rate limit may be waited out. */
export type Embed = (
  config: EmbeddingsConfig,
  texts: ReadonlyArray<string>,
  waits?: number,
) => Effect.Effect<ReadonlyArray<Float32Array>, MemoryError>

const longestWaitMs = 60_000

const unit = (values: ReadonlyArray<number>) => {
  const length = Math.hypot(...values) || 1
  return Float32Array.from(values, (value) => value / length)
}

const vectorsIn = (body: unknown, count: number) => {
  const items: ReadonlyArray<unknown> = Predicate.hasProperty(body, "data") && Array.isArray(body.data) ? body.data : []
  const byIndex = new Map(items.filter(Predicate.isRecord).map((item, i) => [item["index"] ?? i, item["embedding"]]))
  return Array.from({ length: count }, (_, i) => {
    const values = byIndex.get(i)
    if (!Array.isArray(values) || values.length === 0 || !values.every(Number.isFinite)) throw new Error()
    return unit(values)
  })
}

export const makeEmbed: Effect.Effect<Embed, never, Http | Secrets | Redactor> = Effect.gen(function* () {
  const http = yield* Http
  const secrets = yield* Secrets
  const redactor = yield* Redactor

  return (config, texts, waits = 0) =>
    Effect.gen(function* () {
      const key = config.api_key_env === undefined ? undefined : yield* secrets.get(config.api_key_env)
      const input = texts.map((text) => redactor.redact(text).slice(0, config.max_chars).toWellFormed())
      const send = http.send({
        url: `${config.base_url.replace(/\/+$/, "")}/embeddings`,
        configured: config.base_url,
        headers: key && { authorization: `Bearer ${Redacted.value(key)}` },
        body: { json: { model: config.model, input } },
        service: "memory.embeddings",
      })
      let response = yield* send
      for (let waited = 0; response.status === 429 && waited < waits; waited++) {
        const asked = retryAfterMs(response.headers["retry-after"], yield* Clock.currentTimeMillis)
        response = yield* Effect.delay(send, Math.min(asked ?? 1000 * 4 ** waited, longestWaitMs))
      }
      if (!isSuccess(response)) {
        return yield* new MemoryError({ message: `HTTP ${response.status}. ${response.text().slice(0, 300)}` })
      }
      return yield* Effect.try({
        try: () => vectorsIn(JSON.parse(response.text()), texts.length),
        catch: () => new MemoryError({ message: "Its answer does not hold an embedding for each text." }),
      })
    }).pipe(
      Effect.mapError(({ message }) => new MemoryError({ message: `The embeddings endpoint failed: ${message}` })),
    )
})
