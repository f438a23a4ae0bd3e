import * as Schema from "effect/Schema"
import type { Usage } from "./Message.ts"
import type { ModelDelta } from "./Models.ts"
import type { CallOutcome } from "./ToolCalls.ts"

export const Answer = Schema.Struct({
  sessionId: Schema.String,
  /** The model's last reply or, when a guard stopped the turn, an account of why. */
  text: Schema.String,
  stop: Schema.Literal(
    "completed",
    "cancelled",
    "length",
    "refusal",
    "empty",
    "repeating",
    "step_limit",
    "token_limit",
  ),
  toolCalls: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      name: Schema.String,
      input: Schema.Unknown,
      success: Schema.Boolean,
      error: Schema.optional(Schema.String),
    }),
  ),
  usage: Schema.Struct({
    inputTokens: Schema.Number,
    outputTokens: Schema.Number,
    cacheReadTokens: Schema.Number,
    cacheWriteTokens: Schema.Number,
  }),
})
export type Answer = typeof Answer.Type

export type AgentEvent =
  /** The prompt is in the journal. */
  | { readonly type: "started"; readonly sessionId: string; readonly model: string }
  | ModelDelta
  /** One reply of the model is complete. */
  | { readonly type: "step"; readonly usage: Usage }
  | { readonly type: "tool_call"; readonly id: string; readonly name: string; readonly input: unknown }
  | { readonly type: "tool_result"; readonly id: string; readonly name: string; readonly result: CallOutcome }
  | { readonly type: "answer"; readonly answer: Answer }
