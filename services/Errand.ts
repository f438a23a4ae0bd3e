import type { Destination } from "./Delivery.ts"
import type { ModelChoice } from "./Models.ts"
import type { Principal } from "./Principal.ts"
import { shortened } from "./text.ts"

export interface AgentTask {
  readonly prompt: string
  readonly choice?: ModelChoice | undefined
  /** Default: those of its creator, apart from the ones that make schedules and webhooks. */
  readonly tools?: ReadonlyArray<string> | undefined
  readonly withoutMemory?: boolean | undefined
  /** A turn of this conversation, instead of a session of its own. */
  readonly inSession?: string | undefined
  /** Pages or feeds. The model runs only if one has changed. */
  readonly watch?: ReadonlyArray<string> | undefined
}

export type Task = AgentTask | { readonly command: string }

/** Work that is done with nobody there, for a schedule or a webhook. It is stored as JSON. */
export interface Errand {
  readonly task: Task
  readonly principal: Principal
  /** Gets the result. */
  readonly destination?: Destination | undefined
  /** Is told of a run that failed or was blocked. Default: the destination. */
  readonly alert?: { readonly session: string; readonly principal: Principal } | undefined
  /** Whether a result that cannot be delivered counts as a failure. */
  readonly mustDeliver?: boolean | undefined
}

/** `blocked`: it needed an approval. `unchanged`: a watch saw nothing new. */
export type RunState = "queued" | "running" | "ok" | "unchanged" | "failed" | "blocked" | "skipped"

export interface ErrandRun {
  /** Also the id of its session. */
  readonly id: string
  readonly dueAt: number
  readonly state: RunState
  readonly durationMs: number
  readonly output: string
  /** `silent`: the run chose to say nothing. */
  readonly delivery: "none" | "silent" | "pending" | "delivered" | "failed"
  readonly deliveryError: string
}

/** A run that answers with this alone has nothing to report. */
export const noReply = "NO_REPLY"

export const describeErrandRun = (run: ErrandRun, outputChars: number): string => {
  const delivery =
    run.delivery === "none" ? "" : `, delivery ${run.delivery}${run.deliveryError && ` (${run.deliveryError})`}`
  const output = shortened(run.output, outputChars)
  const head = `${new Date(run.dueAt).toISOString().slice(0, 19)}Z ${run.id}: ${run.state}, ${Math.round(run.durationMs / 1000)} s`
  return `${head}${delivery}${output && `\n${output.replaceAll(/^/gm, "  ")}`}`
}
