// The daemon's memory and descriptors: idle, and with many live sessions.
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

try {
  await sleep(3000)
  report("idle")
  let left = Number(values.sessions)
  const start = performance.now()
  const lane = async () => {
    while (left-- > 0) await (await daemon.post("/api/prompts", { workspace: home.workspace, text: "Hello" })).text()
  }
  await Promise.all(Array.from({ length: 16 }, lane))
  report(`${values.sessions} live sessions, made in ${((performance.now() - start) / 1000).toFixed(1)} s`)
} finally {
  daemon.stop()
}
process.exit(0)
