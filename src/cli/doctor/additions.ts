import * as Effect from "effect/Effect"
import { join } from "node:path"
import { readDefinitions } from "../../../layers/agents/definitions.ts"
import { installedPlugins } from "../../../layers/plugins/installed.ts"
import { skillFolders } from "../../../layers/skills/folders.ts"
import { scannerOf } from "../../../layers/skills/scan.ts"
import { pluginsConfig } from "../../../services/config/plugins.ts"
import { Mcp } from "../../../services/Mcp.ts"
import { SopEngine } from "../../../services/SopEngine.ts"
import { stateOf } from "../mcpState.ts"
import { type Check, orOk, warn } from "./Check.ts"

/** Names whatever the user has added and did not load. */
export const additions: Check = Effect.fnUntraced(function* ({ home, generation }) {
  const skills = scannerOf(skillFolders(home).own)()
  const agents = yield* Effect.promise(() => readDefinitions(join(home, "agents")))
  const plugins = installedPlugins(home, pluginsConfig.of(generation).trusted_keys)
  const procedures = yield* (yield* SopEngine).library()
  const servers = yield* Effect.forEach(yield* (yield* Mcp).servers(), stateOf, { concurrency: "unbounded" })
  const faults = [
    ...[...skills.rejected, ...agents.rejected].map(({ file, reason }) => `${file}: ${reason}`),
    ...plugins.rejected,
    ...procedures.flatMap(({ name, errors }) => errors.map((error) => `Procedure ${name}: ${error}`)),
    ...servers.flatMap(({ name, reason }) => (reason === undefined ? [] : `MCP server ${name}: ${reason}`)),
  ]
  return orOk(
    faults.map((fault) => warn(fault)),
    "No skill, agent, plugin, procedure or MCP server fails to load.",
  )
})
