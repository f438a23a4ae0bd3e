import { execFileSync } from "node:child_process"
import { randomInt } from "node:crypto"
import { cli as plainCli, type Setup } from "../../support/cli.ts"
import { clusterConfig } from "./nodes.ts"
import { schemaFor } from "./schema.ts"

/** Takes the place of `cli` in other suites, so that their commands use PostgreSQL and their daemon is a node. */
export const cli = (setup: Setup = {}) => {
  const { url, creation } = schemaFor()
  execFileSync("psql", [url, "-c", creation])
  // Below the ports that the system hands out.
  const config = `${setup.config ?? ""}\n${clusterConfig(url, randomInt(10_000, 30_000))}lease_secs = 4\n`
  return plainCli({ ...setup, config })
}
