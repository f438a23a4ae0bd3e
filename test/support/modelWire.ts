import assert from "node:assert/strict"
import type { IncomingHttpHeaders } from "node:http"

type Json = ReturnType<typeof JSON.parse>

export type WireFormat = "chat" | "responses" | "anthropic"

export interface Reply {
  readonly text?: string
  /** Signed, in the formats that sign it. */
  readonly thinking?: string
  /** A string `input` is taken as the raw JSON text. */
  readonly calls?: ReadonlyArray<{ readonly name: string; readonly input?: unknown; readonly id?: string }>
  readonly stop?: "length"
  /** Default: a quarter of the request's length in, and 10 out. */
  readonly usage?: { readonly input: number; readonly output: number; readonly cached?: number }
}

/** A request, with what tests ask about most in the same form for every format. */
export interface Seen {
  readonly format: WireFormat
  readonly headers: IncomingHttpHeaders
  readonly body: Json
  readonly system: string
  readonly tools: ReadonlyArray<string>
  /** The text of each user message. */
  readonly prompts: ReadonlyArray<string>
  /** The text of each tool result. */
  readonly results: ReadonlyArray<string>
}

interface Wire {
  readonly path: string
  /** Throws where the vendor would answer 400. */
  readonly read: (body: Json) => Pick<Seen, "system" | "tools" | "prompts" | "results">
  readonly events: (reply: Reply, seen: Seen, count: number) => ReadonlyArray<object>
}

const textOf = (content: Json): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "")
const halves = (text = "") => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean)
const signed = (thinking: string) => `signed:${thinking}`

const filledIn = ({ calls = [], usage }: Reply, { body }: Seen, count: number) => ({
  calls: calls.map(({ name, input = {}, id }, i) => ({
    name,
    id: id ?? `call_${count}_${i + 1}`,
    json: typeof input === "string" ? input : JSON.stringify(input),
  })),
  usage: { cached: 0, ...(usage ?? { input: Math.ceil(JSON.stringify(body).length / 4), output: 10 }) },
})

/** Checks that each call has a legal id of its own and is answered before anything else is said. */
const pairing = (legalId: RegExp) => {
  const used = new Set<string>()
  const open = new Set<string>()
  return {
    call: (id: string) => {
      assert(legalId.test(id) && !used.has(id), `call id "${id}" is illegal or repeated`)
      used.add(id)
      open.add(id)
    },
    result: (id: string) => assert(open.delete(id), `result "${id}" answers no call`),
    closed: () => assert(open.size === 0, `calls without results: ${[...open].join()}`),
  }
}

const chat: Wire = {
  path: "/v1/chat/completions",
  read: ({ messages, tools }) => {
    const pairs = pairing(/^.{1,40}$/)
    assert(tools === undefined || tools.length > 0, "tools is empty")
    for (const [i, { role, content, tool_call_id, tool_calls = [] }] of messages.entries()) {
      assert(role !== "system" || i === 0, "a system message must come first")
      assert(
        typeof content === "string" || (role === "user" ? content.length > 0 : tool_calls.length > 0),
        "no content",
      )
      if (role === "tool") pairs.result(tool_call_id)
      else pairs.closed()
      for (const call of tool_calls) {
        pairs.call(call.id)
        JSON.parse(call.function.arguments)
      }
    }
    pairs.closed()
    const texts = (role: string) => messages.flatMap((each: Json) => (each.role === role ? textOf(each.content) : []))
    const names = tools?.map((tool: Json) => tool.function.name) ?? []
    return { system: texts("system").join(), tools: names, prompts: texts("user"), results: texts("tool") }
  },
  events: (reply, seen, count) => {
    const { calls, usage } = filledIn(reply, seen, count)
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      choices: [{ index: 0, delta, finish_reason }],
    })
    const prompt_tokens_details = { cached_tokens: usage.cached }
    return [
      chunk({ role: "assistant", content: "" }),
      ...halves(reply.thinking).map((reasoning_content) => chunk({ reasoning_content })),
      ...halves(reply.text).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, json }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      chunk({}, reply.stop ?? (calls.length > 0 ? "tool_calls" : "stop")),
      { choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output, prompt_tokens_details } },
    ]
  },
}

const responses: Wire = {
  path: "/v1/responses",
  read: ({ input, instructions = "", tools = [] }) => {
    const pairs = pairing(/^[\w-]{1,64}$/)
    for (const [i, item] of input.entries()) {
      if (item.type === "function_call") pairs.call(item.call_id)
      else if (item.type === "function_call_output") pairs.result(item.call_id)
      else pairs.closed()
      if (item.type !== "reasoning") continue
      assert(item.encrypted_content === signed(textOf(item.summary)), "The encrypted content could not be verified")
      assert(input[i + 1] && input[i + 1].role !== "user", "a reasoning item lacks its following item")
    }
    pairs.closed()
    return {
      system: instructions,
      tools: tools.map((tool: Json) => tool.name),
      prompts: input.flatMap((item: Json) => (item.role === "user" ? textOf(item.content) : [])),
      results: input.flatMap((item: Json) => (item.type === "function_call_output" ? textOf(item.output) : [])),
    }
  },
  events: (reply, seen, count) => {
    const { calls, usage } = filledIn(reply, seen, count)
    const { text, thinking, stop } = reply
    const done = (item: object) => ({ type: "response.output_item.done", item })
    const summary = [{ type: "summary_text", text: thinking }]
    return [
      { type: "response.created", response: { status: "in_progress", error: null } },
      ...halves(thinking).map((delta) => ({ type: "response.reasoning_summary_text.delta", delta })),
      ...(thinking
        ? [done({ type: "reasoning", id: `rs_${count}`, summary, encrypted_content: signed(thinking) })]
        : []),
      ...halves(text).map((delta) => ({ type: "response.output_text.delta", delta })),
      ...(text ? [done({ type: "message", role: "assistant", content: [{ type: "output_text", text }] })] : []),
      ...calls.map(({ id, name, json }) => done({ type: "function_call", call_id: id, name, arguments: json })),
      {
        type: stop ? "response.incomplete" : "response.completed",
        response: {
          incomplete_details: stop ? { reason: "max_output_tokens" } : null,
          usage: {
            input_tokens: usage.input,
            output_tokens: usage.output,
            input_tokens_details: { cached_tokens: usage.cached },
          },
        },
      },
    ]
  },
}

const anthropic: Wire = {
  path: "/v1/messages",
  read: ({ messages, system, tools = [], max_tokens }) => {
    const pairs = pairing(/^[\w-]+$/)
    assert(max_tokens > 0, "max_tokens is required")
    assert(messages[0].role === "user" && messages.at(-1).role === "user", "a user message must begin and end it")
    for (const { role, content } of messages) {
      assert((role === "user" || role === "assistant") && content.length > 0, "a message has a bad role or no content")
      if (role === "assistant") pairs.closed()
      for (const block of content) {
        if (block.type === "tool_use") pairs.call(block.id)
        else if (block.type === "tool_result") pairs.result(block.tool_use_id)
        else if (role === "user") pairs.closed()
        assert(block.type !== "text" || block.text.trim(), "text blocks must not be blank")
        assert(block.type !== "tool_use" || block.input?.constructor === Object, "input must be an object")
        assert(
          block.type !== "thinking" || block.signature === signed(block.thinking),
          "Invalid signature in thinking block",
        )
      }
      if (role === "user") pairs.closed()
    }
    const blocks = messages.flatMap((message: Json) => (message.role === "user" ? message.content : []))
    return {
      system: textOf(system),
      tools: tools.map((tool: Json) => tool.name),
      prompts: blocks.flatMap((block: Json) => block.text ?? []),
      results: blocks.flatMap((block: Json) => (block.type === "tool_result" ? textOf(block.content) : [])),
    }
  },
  events: (reply, seen, count) => {
    const { calls, usage } = filledIn(reply, seen, count)
    const { text, thinking, stop } = reply
    const deltas = (type: string, key: string, whole: string) => halves(whole).map((part) => ({ type, [key]: part }))
    const blocks: Array<readonly [start: object, deltas: ReadonlyArray<object>]> = []
    if (thinking) {
      const signature = { type: "signature_delta", signature: signed(thinking) }
      blocks.push([{ type: "thinking", thinking: "" }, [...deltas("thinking_delta", "thinking", thinking), signature]])
    }
    if (text) blocks.push([{ type: "text", text: "" }, deltas("text_delta", "text", text)])
    for (const { id, name, json } of calls) {
      blocks.push([{ type: "tool_use", id, name, input: {} }, deltas("input_json_delta", "partial_json", json)])
    }
    const counts = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached, output_tokens: 1 }
    const stop_reason = stop ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn"
    return [
      { type: "message_start", message: { role: "assistant", content: [], usage: counts } },
      { type: "ping" },
      ...blocks.flatMap(([content_block, parts], index) => [
        { type: "content_block_start", index, content_block },
        ...parts.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
      { type: "message_stop" },
    ]
  },
}

export const wireFormats: Readonly<Record<WireFormat, Wire>> = { chat, responses, anthropic }
