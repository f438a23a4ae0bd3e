import { type Client, isSpecType, type Tool } from "@modelcontextprotocol/client"
import * as Schema from "effect/Schema"

const maxTools = 10_000
const maxPages = 1000

/** The SDK's own schema would refuse a whole page for one tool. */
const Page = Schema.standardSchemaV1(
  Schema.Struct({
    tools: Schema.Array(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
    nextCursor: Schema.optional(Schema.NullOr(Schema.String)),
  }),
)

interface Listed {
  readonly tools: ReadonlyArray<Tool>
  /** The names of those that do not follow the protocol. */
  readonly unfit: ReadonlyArray<string>
}

/** Every page. The SDK's own walk gives up on a cursor that repeats, and loses the tools that it had. */
export const listTools = async (client: Client, signal: AbortSignal): Promise<Listed> => {
  if (!client.getServerCapabilities()?.tools) return { tools: [], unfit: [] }
  const unfit = new Set<string>()
  const tools = new Map<string, Tool>()
  const followed = new Set<string | undefined>()
  for (let cursor: string | undefined; !followed.has(cursor);) {
    if (followed.add(cursor).size > maxPages || tools.size > maxTools) {
      throw new Error(`It lists more than ${maxTools} tools or ${maxPages} pages.`)
    }
    const page = await client.request({ method: "tools/list", params: cursor ? { cursor } : {} }, Page, { signal })
    for (const listed of page.tools) {
      // Servers often give a tool that takes nothing an empty schema, or none.
      const tool = { ...listed, inputSchema: { type: "object", ...Object(listed["inputSchema"]) } }
      if (!isSpecType.Tool(tool)) unfit.add(String(listed["name"]))
      else if (!tools.has(tool.name)) tools.set(tool.name, tool)
    }
    cursor = page.nextCursor || undefined
  }
  return { tools: [...tools.values()], unfit: [...unfit] }
}
