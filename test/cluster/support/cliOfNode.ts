import { randomInt } from "node:crypto"
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { cli as plainCli, type Setup } from "../../support/cli.ts"
import { alter } from "./alterPostgres.ts"
import { clusterConfig } from "./nodes.ts"
import { schemaFor } from "./schema.ts"

/** Takes the place of `cli` in other suites, so that their commands use PostgreSQL and their daemon is a node. */
export const cli = (setup: Setup = {}) => {
  const chela = plainCli(setup)
  const { url, creation } = schemaFor(chela.home)
  alter(chela.home, creation)
  // Below the ports that the system hands out.
  appendFileSync(join(chela.home, "config.toml"), `\n${clusterConfig(url, randomInt(10_000, 30_000))}`)
  return chela
}
