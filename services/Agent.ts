import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { ActorError } from "./Actors.ts"
import type { SessionError } from "./Journal.ts"
import type { Image } from "./Message.ts"
import type { ModelChoice, ModelError } from "./Models.ts"
import type { Principal } from "./Principal.ts"
import type { StoreError } from "./StoreError.ts"
import type { CallOutcome, ToolListing } from "./ToolCalls.ts"
import type { AgentEvent, Answer } from "./Turn.ts"

/** Whom a call is for. What is left out comes from the layer's options. */
export type As = { readonly [K in keyof Principal]?: Principal[K] | undefined }

export interface RunOptions extends As, ModelChoice {
  /** Continues the session with this id, or starts it. Default: a new session. */
  readonly session?: string | undefined
  /** The model, `agent`, `catalog` and `onlyTools` that are not given stay those of the session's last prompt. */
  readonly asBefore?: boolean | undefined
  /** Added to the system prompt. */
  readonly instructions?: string | undefined
  readonly images?: ReadonlyArray<Image> | undefined
  /** A JSON Schema. The model must give a value that fits it, which becomes the answer's `output`. */
  readonly schema?: Readonly<Record<string, unknown>> | undefined
  /** Keeps the turn going until its background subagents have reported. For a process that exits afterwards. */
  readonly awaitChildren?: boolean | undefined
  /** The session whose budget pays for the turn, when that is another. */
  readonly account?: string | undefined
  /** Marks the session as a subagent's, on this role's model. `Agents` sets it. */
  readonly child?: "main" | "compaction" | undefined
  readonly onEvent?: ((event: AgentEvent) => void) | undefined
}

export type AgentError = ModelError | SessionError | StoreError | ActorError

/** The front door of the runtime. The static functions save fetching the service first. */
export class Agent extends Context.Tag("chela/Agent")<
  Agent,
  {
    /** Runs one turn, after any that the session already has. Interrupting it cancels the turn. */
    readonly run: (prompt: string, options?: RunOptions) => Effect.Effect<Answer, AgentError>
    /** Ends the running turn and drops the queued ones. False when there was none. */
    readonly cancel: (session: string) => Effect.Effect<boolean, ActorError>
    /** Puts a message before the running turn's next step. False when no turn is running. */
    readonly steer: (session: string, text: string) => Effect.Effect<boolean, SessionError | ActorError>
    /** Calls one tool through the pipeline, with no model and no conversation. */
    readonly callTool: (name: string, input: unknown, as?: As) => Effect.Effect<CallOutcome, SessionError | StoreError>
    /** Every known tool, with its status for this caller. */
    readonly tools: (as?: As) => Effect.Effect<ReadonlyArray<ToolListing>>
  }
>() {
  static readonly serviceKind = "host"

  static readonly run = Effect.serviceFunctionEffect(this, (agent) => agent.run)
  static readonly cancel = Effect.serviceFunctionEffect(this, (agent) => agent.cancel)
  static readonly steer = Effect.serviceFunctionEffect(this, (agent) => agent.steer)
  static readonly callTool = Effect.serviceFunctionEffect(this, (agent) => agent.callTool)
  static readonly tools = Effect.serviceFunctionEffect(this, (agent) => agent.tools)

  /** `run` as a stream of events, of which the last is the answer. */
  static readonly stream = (prompt: string, options?: RunOptions): Stream.Stream<AgentEvent, AgentError, Agent> =>
    Stream.asyncPush<AgentEvent, AgentError, Agent>((emit) =>
      Agent.run(prompt, { ...options, onEvent: (event) => emit.single(event) }).pipe(
        Effect.matchCause({ onFailure: (cause) => emit.halt(cause), onSuccess: () => emit.end() }),
        Effect.interruptible,
        Effect.forkScoped,
      ),
    )
}
