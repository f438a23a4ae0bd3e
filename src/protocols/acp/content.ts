import type { ContentBlock, McpServer, SessionUpdate, StopReason, ToolKind } from "@agentclientprotocol/sdk"
import { fileURLToPath } from "node:url"
import type { Image } from "../../../services/Message.ts"
import { firstChars } from "../../../services/text.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import type { AgentEvent, Answer } from "../../../services/Turn.ts"

const placeOf = (uri: string) => (uri.startsWith("file:///") ? fileURLToPath(uri) + new URL(uri).hash : uri)

const textOf = (block: ContentBlock) => {
  if (block.type === "text") return block.text
  if (block.type === "resource_link") return `[${placeOf(block.uri)}]`
  if (block.type !== "resource") return ""
  const { resource } = block
  return "text" in resource
    ? `\n\nAttached, ${placeOf(resource.uri)}:\n${resource.text}\n\n`
    : `[${placeOf(resource.uri)}]`
}

export const promptOf = (blocks: ReadonlyArray<ContentBlock>): { text: string; images: ReadonlyArray<Image> } => ({
  text: blocks.map(textOf).filter(Boolean).join(" "),
  images: blocks.flatMap((block) => (block.type === "image" ? { mediaType: block.mimeType, data: block.data } : [])),
})

export const said = (
  sessionUpdate: "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk",
  text: string,
): SessionUpdate => ({
  sessionUpdate,
  content: { type: "text", text },
})

const kindOf = (spec: ToolSpec | undefined): ToolKind => {
  const needs = (...names: Array<string>) => spec?.needs.some((need) => names.includes(need))
  if (needs("Shell", "Exec")) return "execute"
  if (needs("Pages", "Http")) return "fetch"
  if (needs("Files", "Workspace")) return spec?.traits.readOnly === true ? "read" : "edit"
  return "other"
}

const titleOf = (name: string, input: unknown) => {
  const subject = Object.values(input ?? {}).find((value) => typeof value === "string")
  return subject ? `${name}: ${firstChars(subject.replaceAll(/\s+/g, " "), 100)}` : name
}

export const updateOf = (event: AgentEvent, specs: ReadonlyMap<string, ToolSpec>): SessionUpdate | undefined => {
  if (event.type === "text") return said("agent_message_chunk", event.text)
  if (event.type === "thinking") return said("agent_thought_chunk", event.text)
  if (event.type === "retry" || event.type === "notice") return said("agent_thought_chunk", `\n${event.text}\n`)
  if (event.type === "plan") {
    const entries = event.items.map(({ content, status, priority = "medium" }) => ({ content, status, priority }))
    return { sessionUpdate: "plan", entries }
  }
  if (event.type === "tool_call") {
    const { id: toolCallId, name, input: rawInput } = event
    return {
      sessionUpdate: "tool_call",
      toolCallId,
      title: titleOf(name, rawInput),
      kind: kindOf(specs.get(name)),
      status: "in_progress",
      rawInput,
    }
  }
  if (event.type !== "tool_result") return undefined
  const { success, output, error } = event.result
  const text = [output, error].filter(Boolean).join("\n")
  return {
    sessionUpdate: "tool_call_update",
    toolCallId: event.id,
    status: success ? "completed" : "failed",
    content: [{ type: "content", content: { type: "text", text } }],
  }
}

export const stopReasons: Readonly<Record<Answer["stop"], StopReason>> = {
  completed: "end_turn",
  empty: "end_turn",
  unstructured: "end_turn",
  park_too_large: "end_turn",
  cancelled: "cancelled",
  refusal: "refusal",
  length: "max_tokens",
  token_limit: "max_tokens",
  budget: "max_tokens",
  repeating: "max_turn_requests",
  step_limit: "max_turn_requests",
}

const tableOf = (pairs: ReadonlyArray<{ name: string; value: string }>) =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]))

/** An editor's server as a table of the config. */
export const serverTableOf = (server: McpServer) =>
  "command" in server
    ? { command: server.command, args: server.args, env: tableOf(server.env) }
    : { url: server.url, headers: tableOf(server.headers), transport: server.type }
