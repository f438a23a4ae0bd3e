// A global install from a git URL runs this without the development dependencies, so it fetches them itself.
import { execSync } from "node:child_process"
import { existsSync } from "node:fs"

if (!existsSync("node_modules/rolldown")) {
  execSync("npm ci --global=false --include=dev --ignore-scripts --dry-run=false", { stdio: "inherit" })
}
await import("./build.mjs")
