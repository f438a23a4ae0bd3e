import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { AgentError } from "./Agent.ts"
import type { ApprovalAnswer } from "./Approvals.ts"
import type { ParkedCall, SessionError, SessionSummary } from "./Journal.ts"
import type { Principal } from "./Principal.ts"
import type { Spent } from "./Spent.ts"
import type { StoreError } from "./StoreError.ts"
import type { Answer } from "./Turn.ts"

export interface Notice {
  readonly session: string
  /** Names what happened, such as `job:ID`. A session takes one notice for each key, however often it is sent. */
  readonly key: string
  readonly text: string
  /** Must be able to continue the session. A turn that the notice starts has these rights. */
  readonly principal: Principal
  /** Starts a turn if none is running. Otherwise the notice waits for the next one. */
  readonly wake: boolean
}

export class AnswerRefused extends Data.TaggedError("AnswerRefused")<{
  /** `expired`: it was answered or abandoned. `not_entitled`: it stays open for someone who is. */
  readonly reason: "expired" | "not_entitled"
  readonly message: string
}> {}

/** `by` must be the call's owner or one of `sessions.approvers`, unless the front end knows it for the operator. */
export type Verdict = Exclude<ApprovalAnswer, { readonly answer: "nobody" }> & { readonly isOperator?: boolean }

export type Reader = Pick<Principal, "owner" | "audience" | "plane">

export interface Said {
  readonly by: "user" | "agent" | "runtime"
  readonly text: string
}

type Failure = SessionError | StoreError

/** Conversations, seen from outside. Each method works from any process that shares the home. */
export class Sessions extends Context.Tag("chela/Sessions")<
  Sessions,
  {
    /** Returns once the notice is on disk, and waits for no turn. False when the key had been used. */
    readonly notify: (notice: Notice) => Effect.Effect<boolean, Failure>
    /** The reader's own, of its audience or a lower one and in no other plane, the latest first. */
    readonly list: (reader: Reader, limit: number) => Effect.Effect<ReadonlyArray<SessionSummary>, StoreError>
    /** Fails alike for one that does not exist and one that the reader may not see. */
    readonly describe: (
      reader: Reader,
      id: string,
    ) => Effect.Effect<SessionSummary & { readonly spent: Spent }, Failure>
    /** The last things said since any reset, without calls and results. */
    readonly history: (reader: Reader, id: string, limit: number) => Effect.Effect<ReadonlyArray<Said>, Failure>
    /** The calls that wait for an answer, the oldest first. */
    readonly parked: () => Effect.Effect<ReadonlyArray<ParkedCall>, StoreError>
    /** The call goes on once: where its turn is waiting, or else in this process. */
    readonly answer: (id: string, verdict: Verdict) => Effect.Effect<ParkedCall, AnswerRefused | StoreError>
    /** Waits until this process has no turn of the session left, and gives the outcome of the last. */
    readonly settled: (id: string) => Effect.Effect<Answer | undefined, AgentError>
    /** Acts on the mail that waits for one session, or for all, as a host that stays up does when it starts. */
    readonly recover: (id?: string) => Effect.Effect<void, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
