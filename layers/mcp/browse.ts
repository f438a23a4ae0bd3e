import type { Client } from "@modelcontextprotocol/client"
import type { McpPage } from "../../services/Mcp.ts"

const worded = (...parts: ReadonlyArray<string | undefined>) => parts.filter(Boolean).join(" ")

/** One page. Templates come with the first page of resources. */
export const pageOf = async (
  client: Client,
  kind: "resources" | "prompts",
  cursor: string | undefined,
  signal: AbortSignal,
): Promise<McpPage> => {
  if (!client.getServerCapabilities()?.[kind]) return { items: [] }
  const params = cursor ? { cursor } : {}
  if (kind === "prompts") {
    const { prompts, nextCursor } = await client.request({ method: "prompts/list", params }, { signal })
    const items = prompts.map(({ name, description, arguments: args = [] }) => {
      const takes = args.map((arg) => `${arg.name}${arg.required ? "" : "?"}`).join(", ")
      return { id: name, description: worded(description, takes && `(${takes})`) }
    })
    return { items, cursor: nextCursor }
  }
  const [{ resources, nextCursor }, templates] = await Promise.all([
    client.request({ method: "resources/list", params }, { signal }),
    cursor ? undefined : client.request({ method: "resources/templates/list" }, { signal }).catch(() => undefined),
  ])
  const items = [
    ...resources,
    ...(templates?.resourceTemplates ?? []).map((each) => ({ ...each, uri: each.uriTemplate })),
  ]
  return {
    items: items.map(({ uri, name, description }) => ({ id: uri, description: description ?? name })),
    cursor: nextCursor,
  }
}
