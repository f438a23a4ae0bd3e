import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Job, JobError, type JobState } from "./Job.ts"
import type { ProcessOptions, Running, StartFailed } from "./Process.ts"
import { Shell } from "./Shell.ts"
import type { StoreError } from "./StoreError.ts"
import { shortened } from "./text.ts"

export { type Job, JobError, type JobState }

export interface Submission {
  readonly command: string
  /** Runs with the submitter's authority when the job's turn comes. */
  readonly start: (onOutput: ProcessOptions["onOutput"]) => Effect.Effect<Running, StartFailed, Scope.Scope>
}

type Result<A> = Effect.Effect<A, JobError | StoreError>

/** Commands that outlast their call. A caller sees only the jobs of its own conversation, which is told as each ends. */
export class Jobs extends Context.Tag("chela/Jobs")<
  Jobs,
  {
    /** Returns once the job has started, or is in the queue. */
    readonly submit: (submission: Submission) => Result<Job>
    /** Oldest first. */
    readonly list: () => Result<ReadonlyArray<Job>>
    /** As it is once it has ended, or after `waitMs`. An end that is reported here is not told again. */
    readonly check: (id: string, waitMs?: number) => Result<Job>
    readonly cancel: (id: string) => Result<Job>
    readonly tail: (id: string, chars: number) => Result<string>
    /** Settles what stopped processes left behind, and deletes what is past its time. Needs no caller. */
    readonly recover: () => Effect.Effect<void, StoreError>
    /** Ends a conversation's jobs, and deletes them with their logs. Needs no caller. */
    readonly forget: (session: string) => Effect.Effect<void, StoreError>
  }
>() {
  static readonly serviceKind = "host"
  static readonly reaches = [Shell]
}

export const defaultTailChars = 2000

export const hasEnded = ({ state }: Pick<Job, "state">): boolean => state !== "queued" && state !== "running"

export const noSuchJob = (id: string): JobError =>
  new JobError({ message: `This conversation has no job ${id}. Leave out the id to list its jobs.` })

export const notInConversation = (): JobError =>
  new JobError({ message: "Only a conversation can have background jobs. Run it in the foreground." })

const reasons: Partial<Record<JobState, string>> = {
  reaped: " (ended because the conversation went idle)",
  lost: " (Chela stopped before it finished; it was not run again)",
}

export const describeJob = ({ id, command, state, exitCode, elapsedMs }: Job): string => {
  const time = state === "queued" ? "" : `, ${Math.round(elapsedMs / 1000)} s`
  const code = exitCode === undefined ? "" : `, exit code ${exitCode}`
  const shown = JSON.stringify(shortened(command, 200))
  return `Job ${id} ${shown}: ${state}${reasons[state] ?? ""}${code}${time}.`
}
