import * as Effect from "effect/Effect"
import type { ModelsConfig } from "../../services/config/models.ts"
import { noUsage, type Usage } from "../../services/Message.ts"
import { type Model, type ModelDelta, ModelError, type ModelReply, type ModelRequest } from "../../services/Models.ts"
import type { Connect } from "./connections.ts"
import type { Failure } from "./failure.ts"
import type { MakeFormat, Streamed } from "./Format.ts"
import type { FormatName } from "./presets.ts"
import { type Body, bytesIn, makeRequestBody } from "./requestBody.ts"
import { makeStream } from "./stream.ts"
import type { Target } from "./target.ts"
import { limitThinking } from "./thinking.ts"

const formats: Record<FormatName, () => Promise<{ readonly format: MakeFormat }>> = {
  chat: () => import("./formats/chat.ts"),
  responses: () => import("./formats/responses.ts"),
  anthropic: () => import("./formats/anthropic.ts"),
}

const firstWaitMs = 500
const longestWaitMs = 120_000
const bytesPerToken = 4

const costOf = ({ price }: Target, usage: Usage) => {
  if (!price) return undefined
  const { input, output, cache_read = input, cache_write = input * 1.25 } = price
  const fresh = usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens
  const cached = usage.cacheReadTokens * cache_read + usage.cacheWriteTokens * cache_write
  return (fresh * input + cached + usage.outputTokens * output) / 1e6
}

/** For a server that reports none, so that budgets and compaction still work. */
const estimatedUsage = (body: Body, { text, calls }: Streamed): Usage => ({
  ...noUsage,
  inputTokens: Math.ceil(bytesIn(body) / bytesPerToken),
  outputTokens: Math.ceil(calls.reduce((sum, call) => sum + call.arguments.length, text.length) / bytesPerToken),
})

const adviceOn = ({ reason, retryAfterMs = 0 }: Failure, { key, keyEnv }: Target) => {
  if (reason === "quota") return " Its quota or credit is used up: add to it, or use another model."
  if (retryAfterMs > longestWaitMs) return ` It asks for a wait of ${Math.ceil(retryAfterMs / 60_000)} minutes.`
  if (reason !== "auth") return ""
  if (key) return ` Check the key in ${keyEnv}.`
  return ` No key was sent, since none is meant for this address: set ${keyEnv ?? "the provider's api_key_env"}.`
}

export interface Provided extends Model {
  /** Asks a local server for its window, if that is not yet known. */
  readonly learnWindow: Effect.Effect<void>
}

/** One model, with retries. */
export const makeModel = async (
  target: Target,
  config: ModelsConfig,
  connect: Connect,
  redact: (text: string) => string,
): Promise<Provided> => {
  const { name, preset } = target
  const format = (await formats[preset.format]()).format(target)
  const url = new URL(target.baseUrl)
  url.pathname = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, "") + format.path
  const stream = makeStream(await connect(url), format, config)
  const { encode, adapt } = makeRequestBody(target, format)
  let contextWindow = target.context_window ?? preset.contextWindow

  const replyOf = (body: Body, streamed: Streamed): ModelReply => {
    const { text, calls, native, stop } = streamed
    const usage = streamed.usage ?? estimatedUsage(body, streamed)
    const costUsd = costOf(target, usage) ?? (preset.statesCost && streamed.costUsd)
    return { message: { role: "assistant", text, calls, model: name, native }, stop, usage, costUsd }
  }

  const attempt = (
    request: ModelRequest,
    onDelta: (delta: ModelDelta) => void,
    retries: number,
  ): Effect.Effect<ModelReply, ModelError> =>
    Effect.suspend(() => {
      const body = encode(request, contextWindow, (text) => onDelta({ type: "notice", text }))
      return Effect.matchEffect(stream(body, format.reader(limitThinking(onDelta, config.thinking_secs))), {
        onSuccess: (streamed) => Effect.succeed(replyOf(body, streamed)),
        onFailure: (failure) => {
          const { reason, retryAfterMs, isUnreachable } = failure
          const what = redact(`${name}: ${failure.detail.replace(/\.?$/, ".")}`)
          if (reason === "context_overflow") contextWindow = failure.contextWindow ?? contextWindow
          const leftOut = reason === "rejected" ? adapt(request, failure.detail) : undefined
          if (leftOut !== undefined) {
            onDelta({ type: "retry", text: `${what} Trying again without ${leftOut}.` })
            return attempt(request, onDelta, retries)
          }
          const waitMs = Math.max(
            0,
            retryAfterMs ?? Math.min(30_000, firstWaitMs * 2 ** retries) * (1 + Math.random() / 4),
          )
          const allowed = isUnreachable ? Math.min(1, config.retries) : config.retries
          if (reason !== "unavailable" || retries >= allowed || waitMs > longestWaitMs) {
            return new ModelError({ reason, message: what + adviceOn(failure, target), timeout: failure.timeout })
          }
          onDelta({ type: "retry", text: `${what} Trying again in ${Math.ceil(waitMs / 1000)} s.` })
          return Effect.delay(attempt(request, onDelta, retries + 1), waitMs)
        },
      })
    })

  const askServer = Effect.tryPromise(async (signal) => {
    contextWindow = await (await import("./serverWindow.ts")).serverWindow(target, connect, signal)
  }).pipe(Effect.interruptible, Effect.timeout(config.first_token_secs * 1000), Effect.ignore)

  return {
    name,
    isPriced: target.price !== undefined || preset.statesCost === true,
    outputLimit: target.max_output_tokens,
    mostCostUsd: (inputTokens, outputTokens) =>
      costOf(target, { ...noUsage, inputTokens, outputTokens, cacheWriteTokens: inputTokens }),
    get contextWindow() {
      return contextWindow
    },
    learnWindow: Effect.suspend(() => (preset.server && contextWindow === undefined ? askServer : Effect.void)),
    complete: (request, onDelta) => attempt(request, onDelta, 0),
  }
}
