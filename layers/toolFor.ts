import * as Effect from "effect/Effect"
import type { Generation } from "../services/config/Section.ts"
import type { Principal } from "../services/Principal.ts"
import type { ToolCalls } from "../services/ToolCalls.ts"
import type { ToolJob } from "../services/ToolSpec.ts"

export const noToolFor = (job: ToolJob): string => `No tool for ${job} is registered.`

/** The tool that the runtime calls for a job, in whatever state. Skills and schedules use the default catalog. */
export const toolFor = (toolCalls: ToolCalls["Type"], job: ToolJob, principal: Principal, generation: Generation) =>
  Effect.map(toolCalls.list({ ...principal, catalog: "default" }, generation), (listings) =>
    listings.find(({ spec }) => spec.job === job),
  )
