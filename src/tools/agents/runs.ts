import { type AgentRun, describeRun } from "../../../services/Agents.ts"
import type { ToolResult } from "../../../services/ToolSpec.ts"

/** A child has its own limits, and may wait long for an approval. This is about the longest that a timer can be. */
export const untimedMs = 24 * 24 * 60 * 60_000

export const withContext = (task: string, context: string | undefined): string =>
  context?.trim() ? `Context:\n${context}\n\nTask:\n${task}` : task

export const statusOf = (runs: ReadonlyArray<AgentRun>): Partial<ToolResult> => ({
  output: runs.map(describeRun).join("\n\n") || "There are no runs.",
  data: { runs },
})

export const started = (runs: ReadonlyArray<AgentRun>): Partial<ToolResult> => ({
  output: `Started ${runs.map(({ id, agent }) => `${id} (${agent})`).join(", ")}. You get a notice when a run ends: do not poll.`,
  data: { runs },
})

/** A failure unless all were completed. */
export const outcomeOf = (runs: ReadonlyArray<AgentRun>): Partial<ToolResult> => {
  const unfinished = runs.filter(({ state }) => state !== "completed")
  return unfinished.length === 0
    ? statusOf(runs)
    : { ...statusOf(runs), error: `Not completed: ${unfinished.map(({ id }) => id).join(", ")}.` }
}
