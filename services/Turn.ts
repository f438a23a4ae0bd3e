import * as Schema from "effect/Schema"
import type { Notes } from "./Caller.ts"
import type { ParkedCall } from "./Journal.ts"
import type { Usage } from "./Message.ts"
import { ModelChoice, type ModelDelta } from "./Models.ts"
import type { PlanItem } from "./Plan.ts"
import type { CallOutcome } from "./ToolCalls.ts"

/** How a prompt wants its turn run. A turn that no prompt starts goes on with the last one's. */
export const TurnSetup = Schema.Struct({
  choice: Schema.optional(ModelChoice),
  instructions: Schema.optional(Schema.String),
  schema: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  awaitChildren: Schema.optional(Schema.Boolean),
  role: Schema.optional(Schema.Literal("main", "compaction")),
  account: Schema.optional(Schema.String),
})
export type TurnSetup = typeof TurnSetup.Type

export const setupNote = "turn.setup"
export const switchedModelNote = "turn.model"
const noSetup: TurnSetup = {}

export const setupOf = (notes: Notes | undefined): TurnSetup => notes?.get(setupNote) ?? noSetup

/** The conversation's model: the one it switched to, or else its prompt's. */
export const choiceOf = (notes: Notes | undefined): ModelChoice =>
  notes?.get(switchedModelNote) ?? setupOf(notes).choice ?? {}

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
    "budget",
    "unstructured",
    "park_too_large",
  ),
  /** The value that fits the `schema`, when one was given. */
  output: Schema.optional(Schema.Unknown),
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
  /** Absent when any reply's price is unknown. */
  costUsd: Schema.optional(Schema.Number),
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
  | { readonly type: "parked"; readonly call: ParkedCall }
  | { readonly type: "plan"; readonly items: ReadonlyArray<PlanItem> }
  | { readonly type: "answer"; readonly answer: Answer }
