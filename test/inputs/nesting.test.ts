import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { daemonOf, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"

const deep = `{"key":${"[".repeat(50_000)}${"]".repeat(50_000)}}`
const refusal = expect.stringContaining("nests more than 64 deep")

it("a model's call that nests without end is refused, and its conversation goes on", async () => {
  const model = await modelServer([{ calls: [{ name: "memory_store", input: deep }] }, "Done."])
  expect(await cli().run("run", "Go", ...model.flags("anthropic"))).toMatchObject({ code: 0, stdout: "Done.\n" })
  expect(model.requests[1]?.results).toEqual([refusal])
})

it("so is such a call from the command line", async () => {
  const { stdout } = await cli().run("tools", "call", "memory_store", "--input", deep, "--json")
  expect(JSON.parse(stdout)).toMatchObject({ error: refusal })
})

it("so is such a request to the gateway", async () => {
  const model = await modelServer([])
  const { url, token } = await daemonOf(cli({ config: modelConfig(model.baseUrl) }))
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  for (const body of [`{"text":${deep}}`, `{"text":"Go","schema":${deep}}`]) {
    const response = await fetch(`${url}/api/prompts`, { method: "POST", headers, body })
    expect([response.status, await response.text()]).toEqual([400, refusal])
  }
})
