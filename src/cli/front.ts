import type * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { AgentError, RunOptions } from "../../services/Agent.ts"
import type { AgentEvent, Answer } from "../../services/Turn.ts"
import type { Services } from "../app.ts"
import type { Gateway, GatewayError } from "./daemon/client.ts"

/** What `run` and `chat` need, from the daemon or from a runtime of their own. */
export interface Front {
  readonly run: (text: string, options: RunOptions) => Effect.Effect<Answer, AgentError | GatewayError>
  readonly subscribe: (
    session: string,
    listener: (event: AgentEvent) => void,
  ) => Effect.Effect<void, GatewayError, Scope.Scope>
  /** Where the turns run, for whoever needs more of it. */
  readonly place: Gateway | Context.Context<Services>
}
