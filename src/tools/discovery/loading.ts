import * as Effect from "effect/Effect"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import { rank } from "../../tool/rank.ts"
import * as Tool from "../../tool/Tool.ts"

/** The tools that this caller could use, loaded or not. */
export const findable = Effect.map(
  Effect.flatMap(ToolCalls, (toolCalls) => toolCalls.offer("fresh")),
  ({ shown, deferred }) => [...shown, ...deferred],
)

export const summaries = (tools: ReadonlyArray<ToolSpec>, chars = 200): string =>
  tools.map(({ name, description }) => `- ${name}: ${description.replaceAll(/\s+/g, " ").slice(0, chars)}`).join("\n")

export const load = Effect.fnUntraced(function* (tools: ReadonlyArray<ToolSpec>) {
  const names = tools.map(({ name }) => name)
  const deferred = tools.flatMap(({ name, loaded }) => (loaded === "deferred" ? name : []))
  yield* (yield* ToolCalls).setAvailability(deferred, "active")
  return { output: `Ready to call:\n${summaries(tools)}`, data: { tools: names } }
})

/** A tool that the caller may not have reads as missing. */
export const loadNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const tools = yield* findable
  const missing = names.find((name) => !tools.some((tool) => tool.name === name))
  if (missing === undefined) return yield* load(tools.filter(({ name }) => names.includes(name)))
  const near = rank(tools, missing)
    .slice(0, 3)
    .map(({ name }) => name)
  return yield* Tool.fail(
    `There is no tool named ${JSON.stringify(missing)}.${near.length > 0 ? ` Near it: ${near.join(", ")}.` : ""}`,
  )
})
