// The daemon's memory and descriptors: idle, with many live sessions, and under steady work. Linux only.
import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { parseArgs } from "node:util"
import { chela, scratchHome } from "./lib/home.mjs"

const { values } = parseArgs({
  options: { sessions: { type: "string", default: "10000" }, minutes: { type: "string", default: "0" } },
})
const { workspace, env } = await scratchHome()
const daemon = (...args) => execFileSync(process.execPath, [chela, "daemon", ...args], { env, encoding: "utf8" }).trim()
daemon("start", "--port", "0")
const { url, pid } = JSON.parse(daemon("status", "--json"))
const headers = { authorization: `Bearer ${daemon("token")}`, "content-type": "application/json" }

let turns = 0
const report = (when) => {
  const mb = Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024)
  console.log(`${when}: ${mb} MB, ${readdirSync(`/proc/${pid}/fd`).length} descriptors, ${turns} turns`)
}
/** In hundredths of a second. */
const cpuTicks = () => {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13)
  return Number(user) + Number(system)
}
const prompt = async (body) => {
  const response = await fetch(`${url}/api/prompts`, {
    method: "POST",
    headers,
    body: JSON.stringify({ workspace, ...body }),
  })
  const answer = await response.text()
  if (!response.ok) throw new Error(answer)
  turns++
}
const inLanes = (work) => Promise.all(Array.from({ length: 16 }, (_, lane) => work(lane)))

try {
  await sleep(10_000)
  const [ticks, idleMs] = [cpuTicks(), 30_000]
  await sleep(idleMs)
  report(`idle, at ${(((cpuTicks() - ticks) * 10 * 100) / idleMs).toFixed(2)}% of a core`)
  let left = Number(values.sessions)
  const start = performance.now()
  await inLanes(async () => {
    while (left-- > 0) await prompt({ text: "Hello" })
  })
  report(`${values.sessions} live sessions, made in ${((performance.now() - start) / 1000).toFixed(1)} s`)
  for (let minute = 1; minute <= Number(values.minutes); minute++) {
    const until = Date.now() + 60_000
    await inLanes(async () => {
      while (Date.now() < until) await Promise.all([prompt({ text: "steps=2 tool=file_list" }), sleep(500)])
    })
    report(`minute ${minute}`)
  }
} finally {
  daemon("stop")
}
process.exit(0)
