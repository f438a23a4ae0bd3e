import type { ToolSpec } from "../../services/ToolSpec.ts"

const wordsOf = (text: string): ReadonlyArray<string> => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []

/** The tools that share words with the query, the best first. A word in a name counts for more. */
export const rank = (tools: ReadonlyArray<ToolSpec>, query: string): ReadonlyArray<ToolSpec> => {
  const wanted = wordsOf(query)
  const hits = (text: string) => wanted.filter((word) => wordsOf(text).includes(word)).length
  return tools
    .map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(tool.description) }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ tool }) => tool)
}
