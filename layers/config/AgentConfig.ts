import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AgentConfig } from "../../services/AgentConfig.ts"
import { currentCaller } from "../../services/Caller.ts"
import { principalOf } from "../../services/Principal.ts"

export const layer: Layer.Layer<AgentConfig> = Layer.succeed(AgentConfig, {
  get: (section) => Effect.map(currentCaller, (caller) => section.of(caller.generation)),
  principal: () => Effect.map(currentCaller, principalOf),
})
