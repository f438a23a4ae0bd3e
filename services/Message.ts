export interface Image {
  readonly mediaType: string
  /** Base64. */
  readonly data: string
}

export interface ToolCall {
  readonly id: string
  readonly name: string
  /** Exactly as the model wrote them, which may not be valid JSON. */
  readonly arguments: string
  /** What the provider attached to the call and wants back, such as a thought signature. */
  readonly native?: unknown
}

export interface UserMessage {
  readonly role: "user"
  readonly text: string
  readonly images?: ReadonlyArray<Image> | undefined
}

export interface AssistantMessage {
  readonly role: "assistant"
  readonly text: string
  readonly calls: ReadonlyArray<ToolCall>
  /** `provider/id` of the model that wrote it. */
  readonly model: string
  /** Reasoning in the provider's own form. It is returned unchanged to the same model, and to no other. */
  readonly native?: unknown
}

export interface ToolMessage {
  readonly role: "tool"
  readonly callId: string
  readonly name: string
  readonly text: string
  readonly failed: boolean
  readonly images?: ReadonlyArray<Image> | undefined
}

/** Messages never change, so a provider may encode each once and keep the bytes by identity. */
export type Message = UserMessage | AssistantMessage | ToolMessage

export interface Usage {
  /** All prompt tokens, cached or not. */
  readonly inputTokens: number
  readonly outputTokens: number
  readonly cacheReadTokens: number
  readonly cacheWriteTokens: number
}

export const noUsage: Usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }

export const addUsage = (a: Usage, b: Usage): Usage => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
  cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
})
