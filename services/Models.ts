import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Generation } from "./config/Section.ts"
import type { AssistantMessage, Message, Usage } from "./Message.ts"
import type { ToolSpec } from "./ToolSpec.ts"

export class ModelError extends Schema.TaggedError<ModelError>()("ModelError", {
  /** `setup`: no model, no key or an unknown provider. `unavailable`: retries were used up. */
  reason: Schema.Literal("setup", "auth", "quota", "unavailable", "context_overflow", "rejected"),
  message: Schema.String,
  /** The watchdog that gave the reply up. */
  timeout: Schema.optional(Schema.Literal("silence", "thinking")),
}) {}

/** What is left out comes from the config, then from whichever provider has a key in the environment. */
export const ModelChoice = Schema.Struct({
  /** `provider/id`. */
  model: Schema.optional(Schema.String),
  baseUrl: Schema.optional(Schema.String),
})
export type ModelChoice = typeof ModelChoice.Type

export type OfferedTool = Pick<ToolSpec, "name" | "description" | "parameters">

export interface ModelRequest {
  readonly system: string
  /** Every call is followed at once by its result, and call ids are unique. */
  readonly messages: ReadonlyArray<Message>
  /** The same array for as long as the offer stays the same. */
  readonly tools: ReadonlyArray<OfferedTool>
  readonly temperature?: number | undefined
  /** Its estimated size, from a caller that shortens it when it overflows. */
  readonly tokens?: number | undefined
}

export type ModelDelta =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "thinking"; readonly text: string }
  /** The attempt failed and another follows: what it streamed is void. */
  | { readonly type: "retry"; readonly text: string }
  | { readonly type: "notice"; readonly text: string }

export interface ModelReply {
  /** Its call ids may be blank or repeated; the turn mends them. */
  readonly message: AssistantMessage
  /** `length`: the output limit cut the reply short. */
  readonly stop: "end" | "length" | "refusal"
  readonly usage: Usage
  /** Absent when the price is unknown, which is not the same as free. */
  readonly costUsd?: number | undefined
}

export interface Model {
  /** `provider/id`. */
  readonly name: string
  /** In tokens, when known. It may be learnt from a refusal, so read it afresh. */
  readonly contextWindow: number | undefined
  /** Whether every reply will state its cost. */
  readonly isPriced?: boolean
  /** The most tokens of one reply, when known. */
  readonly outputLimit?: number | undefined
  /** The most that a request of this size can cost, when known beforehand. */
  readonly mostCostUsd?: (inputTokens: number, outputTokens: number) => number | undefined
  /** Streams through a plain callback, since a `Stream` per token costs more than the rest of a step. */
  readonly complete: (
    request: ModelRequest,
    onDelta: (delta: ModelDelta) => void,
  ) => Effect.Effect<ModelReply, ModelError>
}

export interface ProviderListing {
  readonly name: string
  /** Whether it has the key and the address that it needs. */
  readonly isReady: boolean
  /** Those that the config names, and its default, each as `provider/id`. */
  readonly models: ReadonlyArray<string>
}

export class Models extends Context.Tag("chela/Models")<
  Models,
  {
    /** Called on every turn, so a layer keeps what it resolves. */
    readonly resolve: (
      choice: ModelChoice,
      generation: Generation,
      role?: "main" | "compaction",
    ) => Effect.Effect<Model, ModelError>
    readonly providers: (generation: Generation) => Effect.Effect<ReadonlyArray<ProviderListing>>
  }
>() {
  static readonly serviceKind = "host"
}
