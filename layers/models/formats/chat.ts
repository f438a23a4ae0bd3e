import * as Predicate from "effect/Predicate"
import type { Image, ToolCall } from "../../../services/Message.ts"
import { bearer, dataUrl, effortOf, type MakeFormat } from "../Format.ts"
import type { Target } from "../target.ts"
import { readChat } from "./chatReader.ts"

/** Gemini's documented stand-in, for a call that it did not sign itself. */
const unsigned = { google: { thought_signature: "skip_thought_signature_validator" } }

const userItem = (text: string, images: ReadonlyArray<Image>) => ({
  role: "user",
  content:
    images.length === 0
      ? text
      : [
          ...(text ? [{ type: "text", text }] : []),
          ...images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } })),
        ],
})

const thinkingFields = (target: Target) => {
  const effort = effortOf(target)
  if (effort === undefined) return {}
  if (target.preset.dialect === "openrouter") return { reasoning: { effort } }
  if (target.preset.dialect !== "deepseek") return { reasoning_effort: effort }
  return effort === "none"
    ? { thinking: { type: "disabled" } }
    : { thinking: { type: "enabled" }, reasoning_effort: effort }
}

/** OpenAI's chat completions, which most other servers speak too. */
export const format: MakeFormat = (target) => {
  const { id: model, key, max_output_tokens } = target
  const { dialect } = target.preset
  const callItem = ({ id, name, arguments: input, native }: ToolCall, index: number) => ({
    id,
    type: "function",
    function: { name, arguments: input },
    extra_content: native ?? (dialect === "gemini" && index === 0 ? unsigned : undefined),
  })
  return {
    path: "/chat/completions",
    headers: bearer(key),
    callId: /(mi[sx]|dev|code|magi|mini)s?tral/i.test(model) ? /^[a-zA-Z0-9]{9}$/ : /^.{1,40}$/,
    fields: () => ({ model, [dialect === "openai" ? "max_completion_tokens" : "max_tokens"]: max_output_tokens }),
    extras: {
      stream_options: { include_usage: true },
      ...thinkingFields(target),
      ...(dialect === "openrouter" && model.startsWith("anthropic/") && { cache_control: { type: "ephemeral" } }),
    },
    historyField: "messages",
    system: (content) => ({ items: [{ role: "system", content }] }),
    tool: (tool) => ({ type: "function", function: tool }),
    user: (text, images) => [userItem(text, images)],
    assistant: ({ text, calls, native }) => [
      {
        role: "assistant",
        content: text || null,
        // DeepSeek wants the field on every reply, also on one that another model wrote.
        ...(dialect === "deepseek" && { reasoning_content: "" }),
        ...(Predicate.isRecord(native) && native),
        ...(calls.length > 0 && { tool_calls: calls.map(callItem) }),
      },
    ],
    results: (results) => [
      ...results.map(({ callId, text }) => ({ role: "tool", tool_call_id: callId, content: text })),
      // A tool message holds only text, and nothing may come between the results.
      ...results.flatMap(({ name, images }) => (images?.length ? userItem(`[From ${name}:]`, images) : [])),
    ],
    reader: readChat,
  }
}
