import * as Effect from "effect/Effect"
import { execFileSync, spawn } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect, it, vi } from "vitest"
import { builtins, Chela, Models } from "../../src/index.ts"
import { cli } from "../support/cli.ts"

const providers = ["llamacpp", "openai-responses", "anthropic"]
const window = 131_072
const work = mkdtempSync(join(tmpdir(), "chela-llama-"))
let log = ""
let baseUrl = ""
let stop = () => true

beforeAll(async () => {
  const weights = join(work, "tiny.gguf")
  execFileSync(process.execPath, ["scripts/tiny-model.mjs", weights, "file_read", '{"path":"a b.txt"}'])
  const options = `--jinja --offline --host 127.0.0.1 --port 0 -np 1 -c ${window}`.split(" ")
  const server = spawn("llama-server", ["-m", weights, ...options])
  stop = () => server.kill("SIGKILL")
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += chunk))
  baseUrl = `${await vi.waitUntil(() => /server is listening on (\S+)/.exec(log)?.[1], 50_000)}/v1`
})

afterAll(() => {
  stop()
  rmSync(work, { recursive: true })
})

it.each(providers)("chela run completes a tool call on llama-server as %s", async (provider) => {
  const { run } = cli({ files: { "a b.txt": "alpha" } })
  const result = await run("run", "Read it", "--json", "--model", `${provider}/tiny`, "--base-url", baseUrl)
  expect(result.json()).toMatchObject({
    text: "All done.",
    toolCalls: [{ name: "file_read", input: { path: "a b.txt" }, success: true }],
  })
  expect(log).not.toMatch(/(failed to parse|error parsing) grammar|schema conversion/i)
})

it.each(providers)(
  "llama-server builds a grammar from every built-in schema as %s",
  { timeout: 300_000 },
  async (provider) => {
    const tools = Object.values(builtins).map(({ spec }) => spec)
    const ask = Effect.gen(function* () {
      const model = yield* (yield* Models).resolve({ model: `${provider}/tiny`, baseUrl }, { id: 1, values: {} })
      const reply = yield* model.complete({ system: "", messages: [{ role: "user", text: "Go." }], tools }, (delta) =>
        expect(delta.type).toBe("text"),
      )
      return { calls: reply.message.calls, contextWindow: model.contextWindow }
    })
    const { calls, contextWindow } = await Effect.runPromise(Effect.provide(ask, Chela.runtime({})))
    expect(calls).toMatchObject([{ name: "file_read" }])
    if (provider === "llamacpp") expect(contextWindow).toBe(window)
    expect(log).not.toMatch(/(failed to parse|error parsing) grammar|schema conversion/i)
  },
)
