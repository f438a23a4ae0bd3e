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
  output: { dir: "dist/bench", cleanDir: true, minify: true },
})
