import * as Effect from "effect/Effect"
import { Mcp, type McpPage } from "../../../services/Mcp.ts"
import * as Tool from "../../tool/Tool.ts"

const eachServerMs = 10_000

const linesOf = (server: string, { items, cursor }: McpPage) => [
  ...items.map(({ id, description }) => `${server}__${id}: ${description.replaceAll(/\s+/g, " ").slice(0, 200)}`),
  ...(cursor ? [`More: list again with ${JSON.stringify({ server, cursor })}`] : []),
]

/** Of one server, or the first page of each, where one that is slow or broken costs only its own line. */
export const listing = Effect.fnUntraced(function* (kind: "resources" | "prompts", server?: string, cursor?: string) {
  const mcp = yield* Mcp
  if (cursor !== undefined && server === undefined) return yield* Tool.fail("A cursor needs its server.")
  const listed = (name: string) => Effect.map(mcp.list(name, kind, cursor), (page) => linesOf(name, page))
  const tolerant = (name: string) =>
    listed(name).pipe(
      Effect.timeoutTo({
        duration: eachServerMs,
        onSuccess: (lines) => lines,
        onTimeout: () => [`${name} gave no answer in time.`],
      }),
      Effect.catchAll(({ message }) => Effect.succeed([message])),
    )
  const lines =
    server === undefined
      ? yield* Effect.forEach(yield* mcp.servers(), tolerant, { concurrency: "unbounded" })
      : yield* listed(server)
  return lines.flat().join("\n") || `There are no ${kind}.`
})

/** Parts `SERVER__ID`. With `server` given, the prefix may be left out. */
export const located = (field: string, value: string | undefined, server: string | undefined) => {
  const [, prefix, id] = /^([\w-]+?)__(.+)$/s.exec(value ?? "") ?? []
  if (prefix && id && (server ?? prefix) === prefix) return Effect.succeed({ server: prefix, id })
  return value && server ? Effect.succeed({ server, id: value }) : Tool.fail(`Give ${field} as the list shows it.`)
}
