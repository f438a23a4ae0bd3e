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
/** These run again with PostgreSQL in SQLite's place. */
const storeSuites = [
  "test/{stores,audit,webhooks}/*.test.ts",
  "test/memory/{memory,knowledge,hybrid,isolation}.test.ts",
  "test/{jobs/jobs,agent/subagents,agent/budget,agent/passivation,canvas/canvas}.test.ts",
  "test/{policy/grants,schedules/schedules,sop/engine,files/undo}.test.ts",
]

/** And these with a daemon that is a cluster's only node. */
const daemonSuites = ["test/{channels/conversations,daemon/restart}.test.ts"]

/** The cases of those suites that reach into SQLite's file. */
const onSqliteOnly = ["the database ", "detects ", ".*posts a poll's result"]

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === "cluster" && { testNamePattern: `^(?! ?(${onSqliteOnly.join("|")}))` }),
    // Importing Effect takes longer than most files' tests, so a worker keeps its modules from file to file.
    isolate: false,
    maxWorkers: availableParallelism(),
    poolOptions: { forks: { isolate: false } },
    projects: [
      { test: { ...shared, name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/{system,cluster}/**"] } },
      // These need programs that `npm ci` does not bring; `.ci/run` installs them.
      { test: { ...shared, name: "system", include: ["test/system/**/*.test.ts"] } },
      { test: { ...shared, name: "cluster", include: ["test/cluster/*.test.ts"], globalSetup } },
      {
        resolve: { alias: { "../layers/stores/sqlite.ts": resolve("test/cluster/support/insteadOfSqlite.ts") } },
        test: { ...shared, name: "postgres", include: storeSuites, globalSetup },
      },
      {
        resolve: { alias: { "../support/cli.ts": resolve("test/cluster/support/cliOfNode.ts") } },
        test: { ...shared, name: "node", include: daemonSuites, globalSetup },
      },
    ],
  },
}))
