import { defineConfig } from "vitest/config"

const shared = {
  unstubEnvs: true,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  server: { deps: { external: [/\/dist\//] } },
}

export default defineConfig({
  test: {
    // Importing Effect takes longer than most files' tests, so a worker keeps its modules from file to file.
    isolate: false,
    poolOptions: { forks: { isolate: false } },
    projects: [
      { test: { ...shared, name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/system/**"] } },
      // These need programs that `npm ci` does not bring; `.ci/run` installs them.
      { test: { ...shared, name: "system", include: ["test/system/**/*.test.ts"] } },
    ],
  },
})
