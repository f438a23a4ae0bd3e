import type { Tool } from "@modelcontextprotocol/client"
import * as Either from "effect/Either"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import type { ServerSettings } from "../../services/config/mcp.ts"
import { digest } from "../digest.ts"
import { replaceFile } from "../replaceFile.ts"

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
