import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agent } from "../../services/Agent.ts"
import { Redactor } from "../../services/Redactor.ts"

/** A secret that a person pastes, or pipes in with a log, reaches neither the model nor the journal. */
export const layer: Layer.Layer<Agent, never, Agent | Redactor> = Layer.effect(
  Agent,
  Effect.map(Effect.all([Agent, Redactor]), ([agent, { redact }]) =>
    Agent.of({
      ...agent,
      run: (prompt, options) => Effect.suspend(() => agent.run(redact(prompt), options)),
      steer: (session, text) => Effect.suspend(() => agent.steer(session, redact(text))),
    }),
  ),
)
