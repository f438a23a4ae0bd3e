import * as Effect from "effect/Effect"
import type { RunOptions } from "../../services/Agent.ts"
import { AgentRunError, type Definitions, type RunRequest } from "../../services/Agents.ts"
import { type Caller, chatOf } from "../../services/Caller.ts"
import { agentsConfig } from "../../services/config/profiles.ts"
import { subagentsConfig } from "../../services/config/subagents.ts"
import { principalOf } from "../../services/Principal.ts"
import type { ToolCalls } from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { choiceOf, setupOf } from "../../services/Turn.ts"

const closedToChildren = new Set(["Agents", "Agent", "Sessions", "Scheduler", "Delivery", "ChannelSource"])
const readOnlyToChildren = new Set(["Memory", "MemoryPlane", "SessionModel"])

const suitsChild = ({ needs, traits }: ToolSpec) =>
  !needs.some((name) => closedToChildren.has(name) || (readOnlyToChildren.has(name) && traits.readOnly !== true))

const childGround =
  "You are a subagent, and nobody will reply to you. Do the task, and end with a report that stands on its own: " +
  "it is all that the agent who asked will see."

const refuse = (message: string) => new AgentRunError({ message })

const unknownAgent = (name: string, { agents, rejected }: Definitions) => {
  const offered = agents.filter(({ isInternal }) => !isInternal).map((each) => `\n- ${each.name}: ${each.description}`)
  const skipped = rejected.map(({ file, reason }) => `\nagents/${file} was skipped: ${reason}.`)
  return refuse(
    `There is no agent named "${name}". ${offered.length > 0 ? "Use one of:" : "None is defined."}${[...offered, ...skipped].join("")}`,
  )
}

/** How a child of this caller is run. It has the caller's owner, audience and folders, and never more tools. */
export const childOptions = Effect.fnUntraced(function* (
  request: RunRequest,
  caller: Caller,
  definitions: Definitions,
  toolCalls: ToolCalls["Type"],
): Effect.fn.Return<RunOptions, AgentRunError> {
  const { generation, notes, log } = caller
  const { agent: name, group = "" } = request
  const config = subagentsConfig.of(generation)
  const definition = definitions.agents.find((each) => each.name === name && !each.isInternal)
  if (name !== undefined && !definition) return yield* unknownAgent(name, definitions)
  if (request.as === "peer") {
    const own = Object.entries(config.peers).filter(([, members]) => members.includes(caller.agent ?? "default"))
    if (!own.some(([each, members]) => each === group && members.includes(name ?? ""))) {
      const groups = own.map(([each, members]) => `${each} (${members.join(", ")})`).join("; ") || "none"
      return yield* refuse(`"${name}" is not your peer in "${group}". Your groups are: ${groups}.`)
    }
  }

  // The operator names those that are independent, and a run that was itself given a list of tools cannot widen it.
  const isIndependent = request.as === "delegate" && config.independent.includes(name ?? "")
  const hasProfile = isIndependent && Object.hasOwn(agentsConfig.of(generation), name ?? "")
  const principal = { ...principalOf(caller), chat: chatOf(caller), ...(hasProfile && { agent: name }) }
  const ceiling = request.as === "subagent" ? undefined : definition?.tools
  const onlyTools = (yield* toolCalls.list(principal, generation))
    .filter(({ spec, status }) => status !== "blocked" && suitsChild(spec))
    .filter(({ spec }) => spec.role !== undefined || ceiling?.includes(spec.name) !== false)
    .map(({ spec }) => spec.name)
  const setup = setupOf(notes)
  return {
    ...principal,
    ...choiceOf(notes),
    onlyTools,
    child: definition?.role ?? "main",
    instructions: [definition ? definition.instructions : setup.instructions, childGround].filter(Boolean).join("\n\n"),
    account: isIndependent ? undefined : (setup.account ?? log.id),
  }
})
