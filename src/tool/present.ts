import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Caller } from "../../services/Caller.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import type { Redactor } from "../../services/Redactor.ts"
import type { Spills } from "../../services/Spills.ts"
import { atCharacter } from "../../services/text.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"
import type { Registry } from "./registry.ts"

const maxErrorChars = 4000

export const inlineLimit = (caller: Caller): number =>
  Math.min(caller.inlineChars ?? Infinity, toolsConfig.of(caller.generation).inline_chars)

const shorten = (text: string, limit: number, advice: (from: number) => string) => {
  const head = atCharacter(text, Math.floor(limit * 0.7))
  const tail = atCharacter(text, text.length - Math.floor(limit * 0.25))
  return `${text.slice(0, head)}\n[${tail - head} of ${text.length} characters left out.${advice(head)}]\n${text.slice(tail)}`
}

const redactData = (data: unknown, redact: (text: string) => string): unknown => {
  if (typeof data === "string") return redact(data)
  if (Array.isArray(data)) return data.map((item) => redactData(item, redact))
  if (!Predicate.isRecord(data) || Object.getPrototypeOf(data) !== Object.prototype) return data
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, redactData(value, redact)]))
}

/** The pipeline's redact and spill steps, in that order, so that no spill holds a secret. */
export const makePresent =
  (registry: Registry, { redact }: Redactor["Type"], spills: Spills["Type"]) =>
  (raw: ToolResult, callId: string, caller: Caller, whole = false): Effect.Effect<ToolResult> => {
    const output = redact(raw.output)
    const error = raw.error === undefined ? undefined : redact(raw.error)
    const result: ToolResult = {
      success: raw.success,
      output,
      ...(error !== undefined && {
        error: error.length > maxErrorChars ? shorten(error, maxErrorChars, () => "") : error,
      }),
      ...(raw.data !== undefined && { data: redactData(raw.data, redact) }),
      ...(raw.content !== undefined && { content: raw.content }),
    }
    const limit = inlineLimit(caller)
    if (whole || output.length <= limit) return Effect.succeed(result)

    const cut = (advice: (from: number) => string) => ({ ...result, output: shorten(output, limit, advice) })
    const pager = registry.nameOfRole("paging", caller)
    if (pager === undefined) return Effect.succeed(cut(() => " Ask for less at a time."))
    return Effect.match(spills.save(callId, output), {
      onSuccess: () => cut((start) => ` Read them with ${pager} ${JSON.stringify({ call_id: callId, start })}`),
      onFailure: ({ message }) => cut(() => ` They could not be kept: ${message}`),
    })
  }
