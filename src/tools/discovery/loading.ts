import * as Effect from "effect/Effect"
import { currentCaller } from "../../../services/Caller.ts"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import type { Want } from "../../../services/ToolSources.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import { rank } from "../../tool/rank.ts"
import * as Tool from "../../tool/Tool.ts"

/** The tools that this caller could use, loaded or not. */
export const findable = (want: Want) =>
  Effect.map(
    Effect.flatMap(ToolCalls, (toolCalls) => toolCalls.offer(want)),
    ({ shown, deferred }) => [...shown, ...deferred],
  )

/** Waits for a slow server only if the words name it, or nothing else fits. `note` tells of those left out. */
export const search = Effect.fnUntraced(function* (
  words: string,
  pick: (tools: ReadonlyArray<ToolSpec>) => ReadonlyArray<ToolSpec>,
) {
  const starting: Array<string> = []
  const found = pick(yield* findable({ words, onStarting: (server) => void starting.push(server) }))
  if (found.length === 0) return { found: pick(yield* findable("fresh")), note: "" }
  const isTold = starting.length > 0 && (yield* currentCaller).audience === "personal"
  const note = `\nNot searched, since still starting: ${starting.join(", ")}. Name one in a search to wait for it.`
  return { found, note: isTold ? note : "" }
})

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
  const tools = yield* findable({ words: names.join(" ") })
  const missing = names.find((name) => !tools.some((tool) => tool.name === name))
  if (missing === undefined) return yield* load(tools.filter(({ name }) => names.includes(name)))
  const near = rank(tools, missing)
    .slice(0, 3)
    .map(({ name }) => name)
  return yield* Tool.fail(
    `There is no tool named ${JSON.stringify(missing)}.${near.length > 0 ? ` Near it: ${near.join(", ")}.` : ""}`,
  )
})
