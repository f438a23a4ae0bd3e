// Times the command beside a bare `node`, and beside pi's if its path is given.
import { spawnSync } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { chela, scratchHome } from "./lib/home.mjs"

const { root, workspace, baseUrl, env } = await scratchHome()
const [pi] = process.argv.slice(2)
const provider = { baseUrl, api: "openai-completions", apiKey: "unused", models: [{ id: "scripted" }] }
mkdirSync(join(root, ".pi/agent"), { recursive: true })
writeFileSync(join(root, ".pi/agent/models.json"), JSON.stringify({ providers: { mock: provider } }))
const peak = join(root, "peak.cjs")
writeFileSync(
  peak,
  `process.on("exit", () => console.error(/VmHWM.*/.exec(require("fs").readFileSync("/proc/self/status", "utf8"))[0]))`,
)

const lines = {
  "node, doing nothing": ["-e", ""],
  "chela --help": [chela, "--help"],
  "chela tools call file_read": [chela, "tools", "call", "file_read", "--input", '{"path":"a.txt"}'],
  "chela run": [chela, "run", "Hello"],
  ...(pi && { "pi -p": [pi, "--offline", "--provider", "mock", "--model", "scripted", "-p", "Hello"] }),
}
const samples = Object.keys(lines).map(() => [])
for (let round = 0; round < 11; round++) {
  for (const [index, args] of Object.values(lines).entries()) {
    const start = performance.now()
    const { status, stderr } = spawnSync(process.execPath, ["-r", peak, ...args], {
      cwd: workspace,
      env,
      encoding: "utf8",
    })
    if (status !== 0) throw new Error(stderr)
    samples[index].push({ ms: performance.now() - start, mb: /VmHWM:\s*(\d+)/.exec(stderr)[1] / 1024 })
  }
}
const median = (all, key) => Math.round(all.map((each) => each[key]).toSorted((a, b) => a - b)[all.length >> 1])
console.table(
  Object.fromEntries(
    Object.keys(lines).map((name, i) => [name, { ms: median(samples[i], "ms"), MB: median(samples[i], "mb") }]),
  ),
)
process.exit(0)
