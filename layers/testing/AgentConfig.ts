import * as Effect from "effect/Effect"
import { AgentConfig } from "../../services/AgentConfig.ts"
import { currentCaller } from "../../services/Caller.ts"
import type { Generation } from "../../services/config/Section.ts"
import { principalOf } from "../../services/Principal.ts"
import { mock } from "./mock.ts"

/** Without `values`, the settings are those of the call. */
export const mockAgentConfig = (values?: Generation["values"]) => {
  const seeded = values && { id: 1, values }
  return mock(AgentConfig, {
    get: (section) => Effect.map(currentCaller, (caller) => section.of(seeded ?? caller.generation)),
    principal: () => Effect.map(currentCaller, principalOf),
  })
}
