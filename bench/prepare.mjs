// Installs the peers on first use, builds Chela, and bundles its runner.
import { execSync } from "node:child_process"
import { existsSync } from "node:fs"
import { build } from "rolldown"

if (!existsSync("bench/node_modules")) execSync("npm install", { cwd: "bench", stdio: ["ignore", 2, 2] })
await import("../scripts/build.mjs")
await build({
  input: "bench/runners/chela.mjs",
  platform: "node",
  external: ["better-sqlite3"],
  logLevel: "silent",
  // Split by importer alone, a start loads over a hundred small files.
  output: {
    dir: "dist/bench",
    cleanDir: true,
    minify: true,
    codeSplitting: { groups: [{ name: "start", test: /node_modules|dist\/lib/, tags: ["$initial"] }] },
  },
})
