import type { Usage } from "../../../services/Message.ts"
import type { Format, Streamed } from "../Format.ts"

interface CallDelta {
  readonly index?: number | null
  readonly id?: string | null
  readonly function?: { readonly name?: string | null; readonly arguments?: string | object | null }
  readonly extra_content?: unknown
}

/** OpenRouter's form of reasoning, which streams in pieces that share an index. */
interface Detail {
  readonly type?: string
  readonly index?: number
  text?: string
  summary?: string
  signature?: string
}

interface Counts {
  readonly prompt_tokens?: number
  readonly completion_tokens?: number
  readonly total_tokens?: number
  readonly prompt_tokens_details?: { readonly cached_tokens?: number; readonly cache_write_tokens?: number } | null
  readonly cost?: number | null
  readonly is_byok?: boolean
  readonly cost_details?: { readonly upstream_inference_cost?: number | null } | null
}

interface Chunk {
  readonly choices?: ReadonlyArray<{
    readonly finish_reason?: string | null
    readonly delta?: {
      readonly content?: string | ReadonlyArray<{ readonly text?: string }> | null
      readonly refusal?: string | null
      readonly reasoning?: string | null
      readonly reasoning_content?: string | null
      readonly reasoning_details?: ReadonlyArray<Detail> | null
      readonly tool_calls?: ReadonlyArray<CallDelta> | null
    }
  }>
  readonly usage?: Counts | null
  /** Its `error` says why Groq stopped early. */
  readonly x_groq?: { readonly usage?: Counts | null; readonly error?: string | null } | null
}

interface Call {
  id: string
  name: string
  arguments: string
  native?: unknown
}

/** Servers leave out ids and indexes, or repeat them, so a piece joins by id, then index, then the call in progress. */
const gatherCalls = () => {
  const calls: Array<Call> = []
  const indexes: Array<number | undefined> = []
  const add = ({ id, function: part, extra_content, ...delta }: CallDelta) => {
    const index = delta.index ?? undefined
    const piece = typeof part?.arguments === "string" ? part.arguments : JSON.stringify(part?.arguments ?? undefined)
    let call = calls.findLast(
      (each, i) => (!id || !each.id || each.id === id) && (index === undefined || indexes[i] === index),
    )
    if (id && !part?.name) call ??= calls.findLast((each) => each.id === id)
    const startsAnother = part?.name && call?.name && (part.name !== call.name || isWhole(call.arguments, piece))
    if (!call || startsAnother) {
      calls.push((call = { id: "", name: "", arguments: "" }))
      indexes.push(index)
    }
    call.id ||= id ?? ""
    call.name ||= part?.name ?? ""
    call.arguments += piece ?? ""
    if (extra_content) call.native = extra_content
  }
  /** Whether a piece that names the same tool again begins new arguments, rather than going on with the old. */
  const isWhole = (json: string, next: string | undefined) => {
    if (!json.trimEnd().endsWith("}") || (next && !next.trimStart().startsWith("{"))) return false
    try {
      return Boolean(JSON.parse(json))
    } catch {
      return false
    }
  }
  // A last piece that only repeats a call's id and name is no call of its own.
  const all = () => calls.filter((call, i) => call.arguments !== "" || !isEcho(call, calls[i - 1]))
  const isEcho = (call: Call, before: Call | undefined) =>
    call.name === before?.name && [before.id, ""].includes(call.id)
  return { add, all }
}

const addDetail = (details: Array<Detail>, piece: Detail) => {
  const last = details.at(-1)
  const isProse = piece.type === "reasoning.text" || piece.type === "reasoning.summary"
  if (!last || !isProse || last.type !== piece.type || last.index !== piece.index) return void details.push(piece)
  if (piece.text) last.text = (last.text ?? "") + piece.text
  if (piece.summary) last.summary = (last.summary ?? "") + piece.summary
  if (piece.signature) last.signature = piece.signature
}

const usageOf = (usage: Counts): Usage => {
  const { prompt_tokens = 0, completion_tokens = 0, total_tokens = 0, prompt_tokens_details: details } = usage
  return {
    inputTokens: prompt_tokens,
    // Gemini counts thinking in the total alone.
    outputTokens: Math.max(completion_tokens, total_tokens - prompt_tokens),
    cacheReadTokens: details?.cached_tokens ?? 0,
    cacheWriteTokens: details?.cache_write_tokens ?? 0,
  }
}

/** With the user's own vendor key, OpenRouter's `cost` is only its fee. */
const costOf = ({ cost, is_byok, cost_details }: Counts) =>
  typeof cost === "number" ? cost + ((is_byok && cost_details?.upstream_inference_cost) || 0) : undefined

const stops: Readonly<Record<string, Streamed["stop"]>> = { length: "length", content_filter: "refusal" }
const brokenOff = new Set(["error", "abort", "aborted", "insufficient_system_resource", "function_call_filter"])

export const readChat: Format["reader"] = (onDelta) => {
  const calls = gatherCalls()
  const details: Array<Detail> = []
  let text = ""
  let reasoning = ""
  let reasoningField = "reasoning"
  let refused = false
  let reason: string | undefined
  let usage: Chunk["usage"]

  return {
    push: (chunk: Chunk) => {
      const choice = chunk.choices?.[0]
      usage = chunk.usage ?? chunk.x_groq?.usage ?? usage
      // Gemini puts its own cause after a colon.
      reason = chunk.x_groq?.error ? "error" : choice?.finish_reason?.split(":")[0] || reason
      if (!choice?.delta) return false
      const { content, refusal, tool_calls, reasoning_content, reasoning_details } = choice.delta
      const thought = reasoning_content || choice.delta.reasoning
      const said = (typeof content === "string" ? content : content?.map((part) => part.text ?? "").join("")) || refusal
      if (thought) onDelta({ type: "thinking", text: thought })
      if (said) onDelta({ type: "text", text: said })
      text += said ?? ""
      reasoning += thought ?? ""
      if (reasoning_content) reasoningField = "reasoning_content"
      refused ||= Boolean(refusal)
      reasoning_details?.forEach((piece) => addDetail(details, piece))
      tool_calls?.forEach(calls.add)
      return Boolean(said || thought || tool_calls?.length)
    },
    finish: () => {
      if (reason === undefined || brokenOff.has(reason)) return undefined
      // A server reads reasoning back from the field in which it wrote it.
      const native = details.length > 0 ? { reasoning_details: details } : { [reasoningField]: reasoning }
      return {
        text,
        calls: calls.all(),
        native: reasoning || details.length > 0 ? native : undefined,
        stop: refused ? "refusal" : (stops[reason] ?? "end"),
        usage: usage ? usageOf(usage) : undefined,
        costUsd: usage ? costOf(usage) : undefined,
      }
    },
  }
}
