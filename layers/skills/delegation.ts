import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import { SkillError } from "../../services/Skills.ts"
import type { ToolCalls } from "../../services/ToolCalls.ts"
import type { ToolJob } from "../../services/ToolSpec.ts"
import { noToolFor, toolFor } from "../toolFor.ts"

/** Calls go through the pipeline as the same caller, so that a skill can do nothing that its caller could not. */
export const makeDelegation = (toolCalls: ToolCalls["Type"]) => {
  const delegate = Effect.fnUntraced(function* (name: string, value: unknown) {
    const { callId = "" } = yield* currentCaller
    if (callId.endsWith(".skill".repeat(3)))
      return yield* new SkillError({ message: "Skills call each other too deeply." })
    const { receipt: _, ...result } = yield* toolCalls.call({
      id: `${callId}.skill`,
      name,
      input: { value },
      origin: "skill",
      whole: true,
    })
    return result
  })

  const delegateJob = Effect.fnUntraced(function* (job: ToolJob, value: unknown) {
    const caller = yield* currentCaller
    const tool = yield* toolFor(toolCalls, job, caller, caller.generation)
    return yield* tool ? delegate(tool.spec.name, value) : new SkillError({ message: noToolFor(job) })
  })

  return { delegate, delegateJob }
}
