// The command line, timing and verification shared by every runner.
import { readFileSync } from "node:fs"
import { parseArgs } from "node:util"
import { FINAL_TEXT, stepText } from "./script.mjs"

export * from "./script.mjs"

const cpuMs = () => {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

// On Linux, getrusage() also counts the parent's memory from before the exec.
function peakRssMb() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS / 1024
  return /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] / 1024
}

/**
 * `setup({ baseUrl, steps, dataDir, echo })` runs once and returns
 * `async (prompt) => text`, which plays one new conversation and returns the
 * text it streamed. The peer's tool must return `echo(args.text)`.
 */
export async function bench(setup) {
  const { values } = parseArgs({
    options: {
      "base-url": { type: "string" },
      "data-dir": { type: "string" },
      steps: { type: "string", default: "20" },
      conversations: { type: "string", default: "1" },
      concurrency: { type: "string", default: "1" },
      warmup: { type: "string", default: "0" },
    },
  })
  if (!values["base-url"]) throw new Error("--base-url is required")
  const steps = Number(values.steps)
  const conversations = Number(values.conversations)
  const warmupSteps = 20

  const calls = new Map()
  const converse = await setup({
    baseUrl: values["base-url"],
    dataDir: values["data-dir"],
    steps: Math.max(steps, warmupSteps),
    echo(text) {
      calls.set(text, (calls.get(text) ?? 0) + 1)
      return text
    },
  })

  async function play(count, length, concurrency) {
    calls.clear()
    let started = 0
    const worker = async () => {
      while (started++ < count) {
        const text = await converse(`steps=${length} tool=echo`)
        if (text !== FINAL_TEXT) throw new Error(`wrong final text: ${JSON.stringify(text)}`)
      }
    }
    await Promise.all(Array.from({ length: concurrency }, worker))
    for (let i = 0; i < length; i++) {
      const ran = calls.get(stepText(i)) ?? 0
      if (ran !== count) throw new Error(`${stepText(i)} ran ${ran} times, expected ${count}`)
    }
  }

  await play(Number(values.warmup), warmupSteps, 1)
  const cpuStart = cpuMs()
  const wallStart = performance.now()
  await play(conversations, steps, Number(values.concurrency))
  const result = {
    toolCalls: [...calls.values()].reduce((sum, n) => sum + n, 0),
    wallMs: performance.now() - wallStart,
    cpuMs: cpuMs() - cpuStart,
    processCpuMs: cpuMs(),
    peakRssMb: peakRssMb(),
  }
  process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit(0))
}
