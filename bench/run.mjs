// Runs each runner on each workload in a fresh process and prints medians.
// See README.md for the options and the runner protocol.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { cpus, loadavg, tmpdir } from "node:os"
import { basename, join, resolve } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"

const here = fileURLToPath(new URL(".", import.meta.url))
const cpuPerStep = (s) => s.cpuMs / s.toolCalls
const wallPerStep = (s) => s.wallMs / s.toolCalls
const rss = (s) => s.peakRssMb

const WORKLOADS = {
  W1: {
    args: { steps: 20, conversations: 50, concurrency: 1, warmup: 5 },
    columns: { "CPU ms/step": cpuPerStep, "wall ms/step": wallPerStep },
  },
  W2: {
    args: { steps: 500, conversations: 1, concurrency: 1, warmup: 2 },
    columns: { "CPU ms/step": cpuPerStep, "wall ms/step": wallPerStep, "RSS MB": rss },
  },
  W3: {
    args: { steps: 5, conversations: 500, concurrency: 500, warmup: 2 },
    columns: { "steps/s": (s) => 1000 / wallPerStep(s), "CPU ms/step": cpuPerStep, "RSS MB": rss },
  },
  W4: {
    args: { steps: 1, conversations: 1, concurrency: 1, warmup: 0 },
    columns: { "wall ms": (s) => s.processWallMs, "CPU ms": (s) => s.processCpuMs, "RSS MB": rss },
  },
}

// Runners get a minimal environment, so no real API key, proxy or tracing
// setting reaches them.
const ENV = {
  PATH: process.env.PATH,
  NODE_ENV: "production",
  DO_NOT_TRACK: "1",
  LANGSMITH_TRACING: "false",
  MASTRA_TELEMETRY_DISABLED: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
}

const { values: options, positionals: extraRunners } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    workloads: { type: "string", default: Object.keys(WORKLOADS).join() },
    repeat: { type: "string", default: "3" },
    timeout: { type: "string", default: "180" },
    json: { type: "string" },
  },
})

const workloads = options.workloads.split(",")
const available = [
  ...readdirSync(join(here, "runners")).map((file) => join(here, "runners", file)),
  ...extraRunners,
].map((path) => ({ name: basename(path).replace(/\.\w+$/, ""), path: resolve(path) }))
const runners =
  options.only?.split(",").map((name) => available.find((r) => r.name === name) ?? usage(`no runner "${name}"`)) ??
  available
for (const id of workloads) if (!WORKLOADS[id]) usage(`no workload "${id}"`)

function usage(message) {
  console.error(message)
  process.exit(2)
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

function bytesUnder(dir) {
  const entries = readdirSync(dir, { recursive: true }).map((file) => statSync(join(dir, file)))
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0)
}

async function serverStats(baseUrl) {
  return (await fetch(new URL("/stats", baseUrl))).json()
}

async function measure(runner, args, baseUrl) {
  const dataDir = mkdtempSync(join(tmpdir(), "agent-bench-"))
  try {
    const flags = Object.entries({ "base-url": baseUrl, "data-dir": dataDir, ...args })
    const before = await serverStats(baseUrl)
    const start = performance.now()
    const child = spawn(process.execPath, [runner.path, ...flags.map(([k, v]) => `--${k}=${v}`)], {
      cwd: dataDir,
      env: { ...ENV, HOME: dataDir, TMPDIR: dataDir },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: Number(options.timeout) * 1000,
      killSignal: "SIGKILL",
    })
    let stdout = ""
    let stderr = ""
    child.stdout.on("data", (data) => (stdout += data))
    child.stderr.on("data", (data) => (stderr += data))
    const [code, signal] = await once(child, "close")
    const processWallMs = performance.now() - start
    if (child.killed) throw new Error(`timed out after ${options.timeout} s`)
    if (code !== 0)
      throw new Error(/^.*(Error|ERROR):.*/m.exec(stderr)?.[0] ?? `exit ${code ?? signal}: ${stderr.slice(-300)}`)

    const result = JSON.parse(stdout.trim().split("\n").at(-1))
    const after = await serverStats(baseUrl)
    const server = Object.fromEntries(Object.keys(after).map((key) => [key, after[key] - before[key]]))
    const requests = args.conversations * (args.steps + 1) + args.warmup * 21
    if (result.toolCalls !== args.conversations * args.steps) throw new Error(`ran ${result.toolCalls} tool calls`)
    if (server.requests !== requests || server.streamed !== requests) {
      throw new Error(`made ${server.requests} requests (${server.streamed} streamed), expected ${requests}`)
    }
    return { ...result, processWallMs, diskBytes: bytesUnder(dataDir), server, load: loadavg()[0] }
  } finally {
    rmSync(dataDir, { recursive: true, force: true })
  }
}

function printTable(samples) {
  const columns = workloads.flatMap((id) =>
    Object.entries(WORKLOADS[id].columns).map(([label, read]) => ({ id, label, read })),
  )
  const cell = (name, { id, read }) => {
    const own = samples.filter((s) => s.runner === name && s.workload === id)
    if (own.some((s) => s.error)) return "failed"
    const value = median(own.map(read))
    return value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)
  }
  const rows = [
    ["runner", ...columns.map(({ id, label }) => `${id} ${label}`)],
    ["---", ...columns.map(() => "--:")],
    ...runners.map(({ name }) => [name, ...columns.map((column) => cell(name, column))]),
  ]
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)))
  console.log(`Node ${process.version}, ${cpus().length} cores, median of ${options.repeat}\n`)
  for (const row of rows) {
    console.log(`| ${row.map((text, i) => (i ? text.padStart(widths[i]) : text.padEnd(widths[i]))).join(" | ")} |`)
  }
  for (const s of samples) if (s.error) console.log(`\n${s.runner} ${s.workload}: ${s.error}`)
}

const server = spawn(process.execPath, [join(here, "model-server.mjs")], { stdio: ["ignore", "pipe", "inherit"] })
process.on("exit", () => server.kill())
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1))
const { baseUrl } = JSON.parse((await once(createInterface(server.stdout), "line"))[0])

// Warm the server up, so that the first runner does not pay for its JIT.
await measure(
  available.find((r) => r.name === "floor"),
  WORKLOADS.W3.args,
  baseUrl,
)

// Repeats are the outer loop, so a noisy minute is spread over all runners.
const samples = []
for (let round = 1; round <= Number(options.repeat); round++) {
  for (const workload of workloads) {
    for (const runner of runners) {
      if (samples.some((s) => s.error && s.runner === runner.name && s.workload === workload)) continue
      const sample = await measure(runner, WORKLOADS[workload].args, baseUrl).catch((e) => ({ error: e.message }))
      samples.push({ runner: runner.name, workload, round, ...sample })
      console.error(`${round} ${workload} ${runner.name}: ${sample.error ?? `${Math.round(sample.processWallMs)} ms`}`)
      if (options.json) writeFileSync(options.json, JSON.stringify({ node: process.version, samples }, null, 1))
    }
  }
}
printTable(samples)
process.exit(samples.some((s) => s.error) ? 1 : 0)
