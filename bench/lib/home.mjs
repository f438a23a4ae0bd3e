// A scratch home whose main model is the scripted server.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"

export const pathTo = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url))
export const chela = pathTo("../dist/cli/chela.js")

export async function scratchHome() {
  const server = spawn(process.execPath, [pathTo("model-server.mjs")], { stdio: ["ignore", "pipe", "inherit"] })
  const { baseUrl } = JSON.parse((await once(createInterface(server.stdout), "line"))[0])
  const root = mkdtempSync(join(tmpdir(), "chela-bench-"))
  const [home, workspace] = ["home", "workspace"].map((name) => join(root, name))
  for (const folder of [home, workspace]) mkdirSync(folder)
  writeFileSync(
    join(home, "config.toml"),
    `[models]\nmain = "mock/scripted"\n[models.providers.mock]\nbase_url = "${baseUrl}"\n`,
  )
  writeFileSync(join(workspace, "a.txt"), "text\n")
  process.on("exit", () => {
    server.kill()
    rmSync(root, { recursive: true, force: true })
  })
  return { root, home, workspace, baseUrl, env: { PATH: process.env.PATH, HOME: root, CHELA_HOME: home } }
}
