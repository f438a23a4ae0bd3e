import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Agents } from "../../../services/Agents.ts"
import { subagentsGate } from "../../../services/config/subagents.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { outcomeOf, started, statusOf, untimedMs, withContext } from "./runs.ts"

const defaultWaitMs = 120_000
const windDownMs = 5000

export default Tool.make({
  name: "delegate",
  description: "Hand a task to one defined agent, or to several in parallel, and manage those runs.",
  input: Schema.Struct({
    action: Schema.optional(
      Schema.Literal("delegate", "list_agents", "check_result", "list_results", "cancel_task", "await_sessions"),
    ),
    agent: Schema.optional(Text),
    parallel: Schema.optional(described(Schema.Array(Text), "Agents that each get the prompt")),
    prompt: Schema.optional(Text),
    context: Schema.optional(Schema.String),
    background: Schema.optional(described(Schema.Boolean, "Return at once, and get each report as a notice")),
    task_id: Schema.optional(Text),
    task_ids: Schema.optional(Schema.Array(Text)),
    timeout_ms: Schema.optional(described(Whole(0, 3_600_000), "For await_sessions")),
  }),
  needs: [Agents],
  gates: [subagentsGate],
  readOnly: ({ action = "delegate" }) => action !== "delegate" && action !== "cancel_task",
  concurrent: true,
  timeoutMs: untimedMs,
  run: ({
    action = "delegate",
    agent,
    parallel = [],
    prompt,
    context,
    background,
    task_id,
    task_ids = [],
    timeout_ms,
  }) =>
    Effect.gen(function* () {
      const agents = yield* Agents
      if (action === "list_results") return statusOf(yield* agents.list())
      if (action === "list_agents") {
        const { agents: defined, rejected } = yield* agents.definitions()
        const offered = defined
          .filter(({ isInternal }) => !isInternal)
          .map(({ name, description }) => ({ name, description }))
        return { data: { agents: offered, rejected } }
      }
      if (action === "delegate") {
        const names = [...(agent === undefined ? [] : [agent]), ...parallel]
        if (prompt === undefined || names.length === 0) return yield* Tool.fail("Give a prompt, and agent or parallel.")
        const requests = names.map(
          (name) => ({ task: withContext(prompt, context), agent: name, as: "delegate" }) as const,
        )
        return background ? started(yield* agents.start(requests)) : outcomeOf(yield* agents.run(requests))
      }
      const ids = [...new Set([...(task_id === undefined ? [] : [task_id]), ...task_ids])]
      if (ids.length === 0) return yield* Tool.fail(`${action} needs task_id or task_ids.`)
      if (action === "cancel_task") yield* Effect.forEach(ids, agents.cancel)
      const waitMs = { check_result: 0, cancel_task: windDownMs, await_sessions: timeout_ms ?? defaultWaitMs }[action]
      return statusOf(yield* agents.collect(ids, waitMs))
    }),
})
