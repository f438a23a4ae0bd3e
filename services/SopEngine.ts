import * as Context from "effect/Context"
import type * as Either from "effect/Either"
import type { ModelChoice } from "./Models.ts"
import type { SopError, SopFolder, SopRun, StepResult } from "./Sop.ts"
import type { Result } from "./SopStore.ts"

export interface SopStart {
  readonly name: string
  /** JSON, or any other text. */
  readonly payload?: string | undefined
  readonly worker: SopRun["worker"]
  /** Default: the calling conversation's model. */
  readonly choice?: ModelChoice | undefined
}

/** Something that happened, as its source names it. `watched` is the trigger's own `path`. */
export type SopEvent = {
  readonly payload?: string | undefined
  /** An event that comes again with the same key gives the runs that it began before. */
  readonly key?: string | undefined
} & (
  | { readonly type: "cron"; readonly expression: string }
  | { readonly type: "webhook"; readonly path: string }
  | { readonly type: "channel"; readonly channel: string; readonly alias?: string | undefined }
  | { readonly type: "filesystem"; readonly watched: string; readonly change: string }
)

export interface Fired {
  readonly name: string
  readonly outcome: Either.Either<SopRun, SopError>
}

export interface SopApproval {
  /** Such as `cli:ada`. Only a front end that knows who is there may set it. Without it, the agent is asking. */
  readonly person?: string | undefined
  /** The new text of the field that the checkpoint lets a person edit. */
  readonly edit?: string | undefined
}

/**
 * Standard operating procedures. A caller sees only the runs of its own owner, audience and plane.
 * Whatever moves a run waits until it has ended, is at a gate, or needs the caller.
 */
export class SopEngine extends Context.Tag("chela/SopEngine")<
  SopEngine,
  {
    readonly library: () => Result<ReadonlyArray<SopFolder>>
    readonly start: (start: SopStart) => Result<SopRun>
    /** Starts each procedure with a trigger that matches. One that is refused does not hold up the others. */
    readonly fire: (event: SopEvent) => Result<ReadonlyArray<Fired>>
    /** As `fire`, but it only puts the runs on record, for `resume` to work on. */
    readonly admit: (event: SopEvent) => Result<ReadonlyArray<Fired>>
    /** Reports the step that the caller was given. */
    readonly advance: (id: string, status: StepResult["status"], output: string) => Result<SopRun>
    readonly approve: (id: string, approval: SopApproval) => Result<SopRun>
    /** Has the draft at a checkpoint written again. `person` is as in `SopApproval`. */
    readonly redraft: (id: string, person: string, guidance: string) => Result<SopRun>
    /** Goes on with a run whose process stopped, or whose model could not be reached. */
    readonly resume: (id: string, choice?: ModelChoice) => Result<SopRun>
    readonly cancel: (id: string, by: string) => Result<SopRun>
    readonly run: (id: string) => Result<SopRun>
    /** The active ones first, then the latest. */
    readonly runs: (sop?: string) => Result<ReadonlyArray<SopRun>>
  }
>() {
  static readonly serviceKind = "host"
}
