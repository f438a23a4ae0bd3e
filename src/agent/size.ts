import type { Message } from "../../services/Message.ts"
import type { OfferedTool } from "../../services/Models.ts"

/** For text that no provider has counted yet. */
export const charsPerToken = 4
const imageChars = 1500 * charsPerToken
const framingChars = 16

export const charsOf = (message: Message): number =>
  message.text.length +
  framingChars +
  (message.role === "assistant"
    ? message.calls.reduce((sum, call) => sum + call.name.length + call.arguments.length + framingChars, 0)
    : (message.images?.length ?? 0) * imageChars)

export const charsOfAll = (messages: ReadonlyArray<Message>): number =>
  messages.reduce((sum, message) => sum + charsOf(message), 0)

const measured = new WeakMap<ReadonlyArray<OfferedTool>, number>()

export const charsOfTools = (tools: ReadonlyArray<OfferedTool>): number => {
  const chars =
    measured.get(tools) ?? JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters])).length
  measured.set(tools, chars)
  return chars
}
