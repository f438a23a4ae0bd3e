import type { Audience } from "./Principal.ts"

export type CallOrigin = "model" | "direct" | "mcp" | "pipeline" | "sop" | "skill" | "schedule"

export interface ReceiptFacts {
  readonly callId: string
  readonly tool: string
  readonly origin: CallOrigin
  readonly owner: string
  readonly audience: Audience
  /** The rule or the person that allowed or refused the call. */
  readonly authority: string
  /** `unknown`: it was started and cut off, so it may have had its effect. */
  readonly outcome: "succeeded" | "failed" | "denied" | "invalid" | "interrupted" | "unknown"
  /** The input as JSON, redacted. A receipt keeps its start. */
  readonly input: string
}

/** One signed link in a session's chain of calls. */
export interface Receipt extends ReceiptFacts {
  readonly session: string
  /** Counts from 1 within the session. */
  readonly index: number
  readonly at: number
  readonly inputHash: string
  readonly outputHash: string
  readonly previous: string
  readonly hash: string
  readonly signature: string
}
