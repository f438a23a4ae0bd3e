import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { AgentEvent } from "./Turn.ts"

export type Listener = (event: AgentEvent, turnId: string) => void

/** What is happening in a session now. Nothing is kept: the journal is the record. */
export class SessionEvents extends Context.Tag("chela/SessionEvents")<
  SessionEvents,
  {
    readonly publish: (sessionId: string, turnId: string, event: AgentEvent) => void
    readonly subscribe: (sessionId: string, listener: Listener) => Effect.Effect<void, never, Scope.Scope>
  }
>() {
  static readonly serviceKind = "host"
}
