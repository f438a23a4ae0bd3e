import * as Schema from "effect/Schema"
import { Count, optionalSetting, section, setting } from "./Section.ts"

export const pipelineConfig = section("pipeline", () =>
  Schema.Struct({
    enabled: setting(Schema.Boolean, false, "Whether `execute_pipeline` is offered."),
    max_steps: setting(Count, 20, "Steps in one pipeline."),
    allowed_tools: optionalSetting(Schema.Array(Schema.String), "When set, a step may call no other tool."),
  }),
)
