import { resolve } from "node:path"
import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"

const shared = {
  unstubEnvs: true,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  server: { deps: { external: [/\/dist\//] } },
}

const globalSetup = "test/cluster/support/setup.ts"
/** These run again with PostgreSQL in SQLite's place, and with a daemon that is a cluster's only node. */
const storeSuites = [
  "test/{stores,audit,webhooks}/*.test.ts",
  "test/memory/{memory,knowledge,hybrid,isolation}.test.ts",
  "test/{jobs/jobs,canvas/canvas}.test.ts",
  "test/agent/{subagents,budget,passivation,retake}.test.ts",
  "test/{policy/grants,schedules/schedules,sop/engine,files/undo}.test.ts",
  "test/{channels/conversations,daemon/restart}.test.ts",
]
/** These are about SQLite's file itself. */
const fileSuites = ["test/stores/{sqlite,released}.test.ts"]

const onPostgres = {
  "../layers/stores/sqlite.ts": resolve("test/cluster/support/insteadOfSqlite.ts"),
  "../support/cli.ts": resolve("test/cluster/support/cliOfNode.ts"),
  "../support/database.ts": resolve("test/cluster/support/alterPostgres.ts"),
}

export default defineConfig({
  test: {
    // Importing Effect takes longer than most files' tests, so a worker keeps its modules from file to file.
    isolate: false,
    maxWorkers: availableParallelism(),
    poolOptions: { forks: { isolate: false } },
    reporters: ["default", "./test/support/toolCoverage/reporter.ts"],
    projects: [
      {
        resolve: { alias: { "../../tool/Tool.ts": resolve("test/support/toolCoverage/Tool.ts") } },
        test: { ...shared, name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/{system,cluster}/**"] },
      },
      // These need programs that `npm ci` does not bring; `.ci/run` installs them.
      { test: { ...shared, name: "system", include: ["test/system/**/*.test.ts"] } },
      { test: { ...shared, name: "cluster", include: ["test/cluster/*.test.ts"], globalSetup } },
      {
        resolve: { alias: onPostgres },
        test: { ...shared, name: "postgres", include: storeSuites, exclude: fileSuites, globalSetup },
      },
    ],
  },
})
