import * as Schema from "effect/Schema"
import { Count, section, setting } from "./Section.ts"

export const agentConfig = section("agent", () =>
  Schema.Struct({
    max_steps: setting(Count, 1000, "Model replies in one turn."),
    max_turn_tokens: setting(Count, 100_000_000, "Input and output tokens, summed over the steps of one turn."),
    max_parallel_calls: setting(Count, 8, "Tool calls of one reply that run at once, where their traits allow."),
  }),
)
