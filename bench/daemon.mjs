// The daemon's memory and descriptors: idle, and with many live sessions. Linux only.
import { readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { parseArgs } from "node:util"
import { startDaemon } from "./lib/daemon.mjs"
import { scratchHome } from "./lib/home.mjs"

const { values } = parseArgs({ options: { sessions: { type: "string", default: "10000" } } })
const home = await scratchHome()
const daemon = startDaemon(home)

const report = (when) => {
  const { mb, descriptors } = daemon.held()
  console.log(`${when}: ${mb} MB, ${descriptors} descriptors`)
}
/** In hundredths of a second. */
const cpuTicks = () => {
  const [user, system] = readFileSync(`/proc/${daemon.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13)
  return Number(user) + Number(system)
}

try {
  await sleep(10_000)
  const [ticks, idleMs] = [cpuTicks(), 30_000]
  await sleep(idleMs)
  report(`idle, at ${(((cpuTicks() - ticks) * 10 * 100) / idleMs).toFixed(2)}% of a core`)
  let left = Number(values.sessions)
  const start = performance.now()
  const lane = async () => {
    while (left-- > 0) await (await daemon.post("/api/prompts", { workspace: home.workspace, text: "Hello" })).text()
  }
  await Promise.all(Array.from({ length: 16 }, lane))
  report(`${values.sessions} sessions, made in ${((performance.now() - start) / 1000).toFixed(1)} s`)
} finally {
  daemon.stop()
}
process.exit(0)
