import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import type { ApprovalAnswer, ApprovalRequest } from "./Approvals.ts"
import type { Generation } from "./config/Section.ts"
import type { SessionLog } from "./Journal.ts"
import type { Principal } from "./Principal.ts"

/** Small JSON values that last as long as a conversation, across restarts. Each feature prefixes its keys. */
export interface Notes {
  readonly get: (key: string) => unknown
  /** `undefined` removes the note. */
  readonly set: (key: string, value: unknown) => void
}

/** The authority that a call runs under. Layers hold none of it: each method reads it from the calling fiber. */
export interface Caller extends Principal {
  readonly log: SessionLog
  /** The config as it was when the turn began. */
  readonly generation: Generation
  /** Absent when the call is not part of a conversation, as with `chela tools call`. */
  readonly notes?: Notes | undefined
  /** What the policy or a person cleared for the call in progress. Only `Policy` reads it. */
  readonly cleared?: ReadonlySet<string> | undefined
  /** The id of the turn in progress. Absent outside a conversation. */
  readonly turnId?: string | undefined
  /** Puts a question on record for as long as it is being asked, so that any process can answer it, also later. */
  readonly park?:
    | ((request: ApprovalRequest, ask: Effect.Effect<ApprovalAnswer>) => Effect.Effect<ApprovalAnswer>)
    | undefined
  /** The id of the call in progress. */
  readonly callId?: string | undefined
  /** The most characters of a result that the reader should get at once, when less than the configured limit. */
  readonly inlineChars?: number | undefined
}

/** The conversation that a call belongs to, which for a subagent or a schedule is the one that it works for. */
export const chatOf = ({ chat, log }: Caller): string => chat ?? log.id

export const callerRef = FiberRef.unsafeMake<Caller | undefined>(undefined, { join: (parent) => parent })

/** Dies outside a call, so that a service used with nobody's authority does nothing. */
export const callerWith = <A, E, R>(use: (caller: Caller) => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.withFiberRuntime((fiber) => {
    const caller = fiber.getFiberRef(callerRef)
    return caller === undefined ? Effect.dieMessage("This service can only be used within a tool call") : use(caller)
  })

export const currentCaller: Effect.Effect<Caller> = callerWith(Effect.succeed)

export const withCaller = <A, E, R>(effect: Effect.Effect<A, E, R>, caller: Caller): Effect.Effect<A, E, R> =>
  Effect.locally(effect, callerRef, caller)
