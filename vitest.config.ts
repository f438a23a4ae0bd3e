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
/** These run again with PostgreSQL in SQLite's place, apart from the cases that edit SQLite's file. */
const storeSuites = [
  "test/{stores,audit,webhooks}/*.test.ts",
  "test/memory/{memory,knowledge,hybrid,isolation}.test.ts",
  "test/{policy/grants,schedules/schedules,sop/engine,files/undo}.test.ts",
]

export default defineConfig({
  test: {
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
    ],
  },
})
