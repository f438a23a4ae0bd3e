import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"
import type { Answer } from "./Turn.ts"

export class AgentRunError extends Data.TaggedError("AgentRunError")<{ readonly message: string }> {}

/** One Markdown file in the home's `agents` folder. */
export interface AgentDefinition {
  readonly name: string
  readonly description: string
  readonly instructions: string
  readonly role: "main" | "compaction"
  /** An internal agent is offered to no model. */
  readonly isInternal: boolean
  /** When set, the ceiling of a delegated run. */
  readonly tools?: ReadonlyArray<string> | undefined
}

export interface Definitions {
  readonly agents: ReadonlyArray<AgentDefinition>
  readonly rejected: ReadonlyArray<{ readonly file: string; readonly reason: string }>
}

export interface RunRequest {
  readonly task: string
  /** A definition's name. Default: the same agent as the caller. */
  readonly agent?: string | undefined
  /** A `subagent` has the caller's tools. The others have those that their definition lists. */
  readonly as: "subagent" | "delegate" | "peer"
  /** For a `peer`: the group in `subagents.peers` that it shares with the caller. */
  readonly group?: string | undefined
}

export interface RunEnding {
  readonly state: "completed" | "partial" | "failed" | "cancelled"
  readonly reason?: string | undefined
  readonly result: string
}

export interface AgentRun extends Omit<RunEnding, "state"> {
  /** Also the id of the child's session. */
  readonly id: string
  readonly parent: string
  readonly agent: string
  readonly state: "running" | "parked" | RunEnding["state"]
  /** Holds `task.md` and, once it has ended, `result.md`. Absent without a home. */
  readonly folder?: string | undefined
}

export type TurnOutcome =
  | Pick<Answer, "stop" | "text">
  | { readonly stop: "failed" | "crashed" | "silence" | "thinking" | "damaged" | "shutdown"; readonly text: string }

export const isOver = ({ state }: AgentRun): boolean => state !== "running" && state !== "parked"

/** Set in a conversation that has started a child, so that others need not look for any. */
export const hasChildrenNote = "agents.started"

export const describeRun = ({ id, agent, state, reason, result }: AgentRun): string =>
  `Run ${id} (${agent}): ${state}${reason ? ` (${reason})` : ""}.${result && `\n${result}`}`

type Failure = AgentRunError | StoreError

/** Subagents. The first six methods act for the current caller, and see only the children of its conversation. */
export class Agents extends Context.Tag("chela/Agents")<
  Agents,
  {
    readonly definitions: () => Effect.Effect<Definitions>
    /** Starts them all and returns. The conversation gets one notice for each when it ends. */
    readonly start: (requests: ReadonlyArray<RunRequest>) => Effect.Effect<ReadonlyArray<AgentRun>, Failure>
    /** Starts them all and waits. Interrupting it cancels them. */
    readonly run: (requests: ReadonlyArray<RunRequest>) => Effect.Effect<ReadonlyArray<AgentRun>, Failure>
    /** Gives them as they are once all have ended or the time is up. One that is given as ended sends no notice. */
    readonly collect: (ids: ReadonlyArray<string>, waitMs: number) => Effect.Effect<ReadonlyArray<AgentRun>, Failure>
    /** Without their results. */
    readonly list: () => Effect.Effect<ReadonlyArray<AgentRun>, StoreError>
    readonly cancel: (id: string) => Effect.Effect<void, Failure>
    /** For a child's session: its turn begins in this process. False when the run was given up first. */
    readonly beginning: (id: string) => Effect.Effect<boolean, StoreError>
    /** For a child's session: its turn goes on in this process. False when the run is over. */
    readonly resuming: (id: string) => Effect.Effect<boolean, StoreError>
    /** For a child's session: saves the outcome, then tells the parent. */
    readonly ended: (id: string, outcome: TurnOutcome) => Effect.Effect<void, StoreError>
    /** Ends the runs whose process died, and sends the notices still owed. Gives how many are being worked on. */
    readonly recover: (parent?: string) => Effect.Effect<number, StoreError>
    /** Stops and forgets a conversation's children, and gives their ids. */
    readonly forget: (parent: string) => Effect.Effect<ReadonlyArray<string>, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
