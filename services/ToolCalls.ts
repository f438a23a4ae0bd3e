import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import type * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import type { Generation } from "./config/Section.ts"
import type { Claims } from "./Policy.ts"
import type { Principal } from "./Principal.ts"
import type { CallOrigin, Receipt } from "./Receipt.ts"
import type { StoreError } from "./StoreError.ts"
import type { Want } from "./ToolSources.ts"
import type { ToolResult, ToolSpec, Traits } from "./ToolSpec.ts"

/** Runs a tool's work in a fiber whose context holds these services, a scope, and nothing else. */
export type StartWork = <R>(
  work: Effect.Effect<ToolResult, unknown, R | Scope.Scope>,
  services: Context.Context<R>,
) => Fiber.RuntimeFiber<ToolResult, unknown>

/** A call whose input has been decoded. */
export interface PreparedCall extends Claims {
  readonly timeoutMs: number | undefined
  readonly start: (launch: StartWork) => ReturnType<StartWork>
}

export type Work = Effect.Effect<ToolResult, unknown, Scope.Scope>

/** A call that claims no path or command, and whose work needs no service. */
export const plainCall = (traits: Traits, timeoutMs: number | undefined, work: Work): PreparedCall => ({
  traits,
  paths: [],
  commands: [],
  consent: undefined,
  timeoutMs,
  start: (launch) => launch(work, Context.empty()),
})

/** Decodes an input, or says what is wrong with it. */
export type Prepare = (input: unknown) => Either.Either<PreparedCall, string>

/** A tool with its services supplied. */
export interface Registration {
  readonly spec: ToolSpec
  readonly load: Effect.Effect<Prepare>
}

/** Any tool whose needs are among `R`. */
export interface Needing<R> {
  readonly spec: ToolSpec
  readonly bind: (services: Context.Context<R>) => Registration
}

export class DuplicateTool extends Data.TaggedError("DuplicateTool")<{ readonly message: string }> {}

export interface ToolListing {
  readonly spec: ToolSpec
  /** The first that applies, in this order. */
  readonly status: "blocked" | "disabled" | "installed" | "missing" | "enabled"
  readonly reason?: string | undefined
}

/** What a conversation's model is shown. The arrays keep their identity until they change. */
export interface Offer {
  /** Sent with their schemas: the active tools and the suspended ones. */
  readonly shown: ReadonlyArray<ToolSpec>
  readonly deferred: ReadonlyArray<ToolSpec>
}

export type Availability = "active" | "deferred" | "suspended"

export interface CallRequest {
  /** Unique within the session. */
  readonly id: string
  readonly name: string
  /** A value, or the JSON text that a model wrote. */
  readonly input: { readonly value: unknown } | { readonly json: string }
  readonly origin: CallOrigin
  /** For a program that takes the output: a long one is not cut. */
  readonly whole?: boolean | undefined
  /** A tool of the runtime's own, made for this call and known to no registry. */
  readonly tool?: Registration | undefined
  /** Records the call as refused for this reason, without running it. */
  readonly refusal?: string | undefined
}

export interface CallOutcome extends ToolResult {
  readonly receipt: Receipt
}

/** The registry, and the one pipeline that every call goes through. */
export class ToolCalls extends Context.Tag("chela/ToolCalls")<
  ToolCalls,
  {
    /** The tools stay registered until the scope closes. */
    readonly register: (tools: ReadonlyArray<Registration>) => Effect.Effect<void, DuplicateTool, Scope.Scope>
    readonly list: (
      principal: Principal,
      generation: Generation,
      want?: Want,
    ) => Effect.Effect<ReadonlyArray<ToolListing>>
    /** With `fresh`, it first waits a little for servers that are not connected. */
    readonly offer: (want?: Want) => Effect.Effect<Offer>
    /** For the current conversation only. It grants nothing. */
    readonly setAvailability: (names: ReadonlyArray<string>, availability: Availability) => Effect.Effect<void>
    /** Whether this call may run beside others. */
    readonly isConcurrent: (request: CallRequest) => Effect.Effect<boolean>
    /** Fails only when the journal does. Anything else is a failed result. */
    readonly call: (request: CallRequest) => Effect.Effect<CallOutcome, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
