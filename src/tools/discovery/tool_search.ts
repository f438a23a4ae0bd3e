import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import { rank } from "../../tool/rank.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "tool_search",
  description: "Find more tools, and load the best matches so that you can call them.",
  input: Schema.Struct({
    query: described(Text, "What you want to do, or select:NAME,NAME"),
    max_results: Schema.optional(Whole(1, 12)),
  }),
  needs: [ToolCalls],
  role: "discovery",
  readOnly: true,
  concurrent: false,
  run: ({ query, max_results = 5 }) =>
    Effect.gen(function* () {
      const toolCalls = yield* ToolCalls
      const { shown, deferred } = yield* toolCalls.offer()
      const names = /^select:(.*)/s.exec(query)?.[1]?.split(/[\s,]+/)
      const found = names
        ? [...shown, ...deferred].filter(({ name }) => names.includes(name))
        : rank(deferred, query).slice(0, max_results)
      if (found.length === 0) return "No tool matches. Try other words."
      yield* toolCalls.setAvailability(
        found.filter((tool) => deferred.includes(tool)).map(({ name }) => name),
        "active",
      )
      const lines = found.map(({ name, description }) => `- ${name}: ${description}`)
      return { output: `Loaded:\n${lines.join("\n")}`, data: { tools: found.map(({ name }) => name) } }
    }),
})
