// Fail-over time, and throughput for one, two and three nodes, through the gateways of real daemons.
//
//   npm run build && node bench/cluster.mjs postgres://user@127.0.0.1/db [--seconds 10] [--clients 32] [--kills 3]
//
// Each round works in a schema of its own, which it drops. A turn starts a session and asks the model once.
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import pg from "pg"

const number = (fallback) => ({ type: "string", default: String(fallback) })
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: number(10), clients: number(32), kills: number(3), port: number(17_422) },
})
const [databaseUrl] = positionals
if (!databaseUrl) throw new Error("Give the URL of a PostgreSQL database.")
const [seconds, clients, kills, firstPort] = [values.seconds, values.clients, values.kills, values.port].map(Number)

const script = (path) => fileURLToPath(new URL(path, import.meta.url))
const chela = script("../dist/cli/chela.js")
const scratch = mkdtempSync(join(tmpdir(), "chela-bench-"))
const workspace = mkdtempSync(join(scratch, "workspace-"))
const database = new pg.Pool({ connectionString: databaseUrl })
const model = spawn(process.execPath, [script("model-server.mjs")], { stdio: ["ignore", "pipe", "inherit"] })
const { baseUrl } = JSON.parse(String((await once(model.stdout, "data"))[0]))

const until = async (holds) => {
  for (const deadline = Date.now() + 60_000; !(await holds()); await setTimeout(100)) {
    if (Date.now() > deadline) throw new Error("The nodes did not come up within a minute.")
  }
}

const makeHome = (cluster) => {
  const home = mkdtempSync(join(scratch, "home-"))
  const models = `[models]\nmain = "mock/scripted"\n[models.providers.mock]\nbase_url = "${baseUrl}"\n`
  writeFileSync(join(home, "config.toml"), models + cluster)
  return home
}
const inHome = (home) => ({ env: { PATH: process.env.PATH, HOME: scratch, CHELA_HOME: home }, stdio: "ignore" })

const startDaemon = async (home, children) => {
  const child = spawn(process.execPath, [chela, "daemon", "run", "--port", "0"], inHome(home))
  children.push(child)
  const address = join(home, "daemon", "address.json")
  await until(() => existsSync(address))
  const { url } = JSON.parse(readFileSync(address, "utf8"))
  const token = readFileSync(join(home, "keys", "gateway.token"), "utf8").trim()
  const prompt = async (text, session) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
    const body = JSON.stringify({ text, session, workspace })
    const answer = await (await fetch(`${url}/api/prompts`, { method: "POST", headers, body })).json()
    if (answer.stop !== "completed") throw new Error(JSON.stringify(answer))
  }
  return { child, prompt }
}

/** With no nodes, it is one daemon on SQLite. */
const withNodes = async (count, use) => {
  const schema = `chela_bench_${Date.now()}`
  const url = new URL(databaseUrl)
  url.searchParams.set("options", `-csearch_path=${schema}`)
  const cluster = (i) => `[cluster]\ndatabase_url = "${url}"\nhost = "127.0.0.1"\nport = ${firstPort + i}\n`
  const children = []
  await database.query(`CREATE SCHEMA ${schema}`)
  try {
    if (count === 0) return await use([await startDaemon(makeHome(""), children)])
    const homes = Array.from({ length: count }, (_, i) => makeHome(cluster(i)))
    execFileSync(process.execPath, [chela, "sessions", "list"], inHome(homes[0]))
    for (const home of homes.slice(1)) {
      mkdirSync(join(home, "keys"))
      cpSync(join(homes[0], "keys"), join(home, "keys"), { recursive: true })
    }
    const nodes = await Promise.all(homes.map((home) => startDaemon(home, children)))
    const shared = `SELECT 1 FROM ${schema}.cluster_locks HAVING COUNT(DISTINCT address) = ${count} AND COUNT(*) = 300`
    await until(async () => (await database.query(shared)).rowCount > 0)
    return await use(nodes)
  } finally {
    await Promise.all(children.filter((child) => child.kill("SIGKILL")).map((child) => once(child, "exit")))
    await database.query(`DROP SCHEMA ${schema} CASCADE`)
  }
}

/** Of the daemons together, from Linux's ticks of 10 ms. It depends less than a rate does on what else is running. */
const cpuMs = (nodes) =>
  nodes
    .flatMap(({ child }) => readFileSync(`/proc/${child.pid}/stat`, "utf8").split(" ").slice(13, 15))
    .reduce((sum, ticks) => sum + ticks * 10, 0)

const throughput = async (nodes, forSeconds) => {
  const [began, cpuBefore] = [performance.now(), cpuMs(nodes)]
  let turns = 0
  const client = async (_, i) => {
    for (; performance.now() - began < forSeconds * 1000; turns++) {
      await nodes[i % nodes.length].prompt("steps=0")
    }
  }
  await Promise.all(Array.from({ length: clients }, client))
  const rate = turns / ((performance.now() - began) / 1000)
  return `${rate.toFixed(0)} turns/s, ${((cpuMs(nodes) - cpuBefore) / turns).toFixed(1)} ms of the daemons' CPU each`
}

/** From the kill until every one of 30 sessions, about a third of them the dead node's, has answered again. */
const failOverSeconds = async ([survivor, victim]) => {
  const promptAll = () => Promise.all(Array.from({ length: 30 }, (_, i) => survivor.prompt("steps=0", `s${i}`)))
  await promptAll()
  await setTimeout(Math.random() * 2000)
  victim.child.kill("SIGKILL")
  const began = performance.now()
  await promptAll()
  return (performance.now() - began) / 1000
}

try {
  for (const count of [0, 1, 2, 3]) {
    const rate = await withNodes(count, async (nodes) => (await throughput(nodes, seconds), throughput(nodes, seconds)))
    console.log(`${count === 0 ? "one daemon on SQLite" : `${count} on PostgreSQL`}: ${rate}`)
  }
  for (let i = 0; i < kills; i++) console.log(`fail-over: ${(await withNodes(3, failOverSeconds)).toFixed(1)} s`)
} finally {
  model.kill()
  await database.end()
  rmSync(scratch, { recursive: true, force: true })
}
