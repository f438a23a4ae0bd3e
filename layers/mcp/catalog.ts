import type { Client, Tool } from "@modelcontextprotocol/client"
import * as Either from "effect/Either"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import type { ServerSettings } from "../../services/config/mcp.ts"
import { digest } from "../outside/spec.ts"
import { replaceFile } from "../replaceFile.ts"

const maxTools = 10_000
const maxPages = 1000

/** Every page. The SDK's own walk gives up on a cursor that repeats, and loses the tools that it had. */
export const listTools = async (client: Client, signal: AbortSignal): Promise<ReadonlyArray<Tool>> => {
  if (!client.getServerCapabilities()?.tools) return []
  const tools = new Map<string, Tool>()
  const followed = new Set<string | undefined>()
  for (let cursor: string | undefined; !followed.has(cursor);) {
    if (followed.add(cursor).size > maxPages || tools.size > maxTools) {
      throw new Error(`It lists more than ${maxTools} tools or ${maxPages} pages.`)
    }
    const page = await client.request({ method: "tools/list", params: cursor ? { cursor } : {} }, { signal })
    for (const tool of page.tools) if (!tools.has(tool.name)) tools.set(tool.name, tool)
    cursor = page.nextCursor || undefined
  }
  return [...tools.values()]
}

/** The tools that a server had when it was last seen, so that offering them takes no connection. */
export const savedCatalog = (folder: string | undefined, name: string, settings: ServerSettings) => {
  const path = folder && join(folder, `${name}.json`)
  const key = digest(JSON.stringify(settings))
  return {
    read: (): ReadonlyArray<Tool> | undefined => {
      const saved = Either.getOrUndefined(Either.try(() => JSON.parse(readFileSync(path ?? "", "utf8"))))
      return saved?.key === key && Array.isArray(saved.tools) ? saved.tools : undefined
    },
    /** It only saves time, so failing to write it is no failure. */
    write: (tools: ReadonlyArray<Tool>): void => {
      if (path) Either.try(() => replaceFile(path, JSON.stringify({ key, tools })))
    },
  }
}
