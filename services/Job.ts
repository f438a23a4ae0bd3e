import * as Data from "effect/Data"

export class JobError extends Data.TaggedError("JobError")<{ readonly message: string }> {}

/** `reaped`: its conversation went idle. `lost`: Chela stopped first. */
export type JobState = "queued" | "running" | "succeeded" | "failed" | "timed out" | "cancelled" | "reaped" | "lost"

export interface Job {
  readonly id: string
  readonly command: string
  readonly state: JobState
  readonly exitCode: number | undefined
  /** How long it has run, without its time in the queue. */
  readonly elapsedMs: number
  /** The path of its log, in which secrets are masked. */
  readonly log: string
}
