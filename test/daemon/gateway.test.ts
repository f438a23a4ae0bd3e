import * as Either from "effect/Either"
import { once } from "node:events"
import { request } from "node:http"
import { describe, expect, it, onTestFinished } from "vitest"
import { checkOf } from "../../src/tool/jsonSchema.ts"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"

const held = async (settings = "") => {
  let open = (_: string) => {}
  const reply = new Promise<string>((resolve) => (open = resolve))
  const model = await modelServer(() => reply)
  const chela = cli({ config: `${modelConfig(model.baseUrl)}[daemon]\n${settings}` })
  return { model, chela, daemon: await daemonOf(chela), open: () => open("Done.") }
}

const refusalIn = async (sent: Promise<Response>) => {
  const response = await sent
  const { message } = JSON.parse(await response.text())
  return [response.status, response.headers.get("retry-after"), message]
}

describe("an overloaded gateway", { timeout: 60_000 }, () => {
  it("refuses a turn past its limit, counts a detached one until it ends, and then takes more", async () => {
    const { model, chela, daemon, open } = await held("max_turns = 2")
    const leaving = new AbortController()
    await daemon.send("POST", "/api/prompts/stream", { text: "One", detached: true }, leaving.signal)
    const second = daemon.post("/api/prompts", { text: "Two" })
    await eventually(() => expect(model.requests).toHaveLength(2))
    leaving.abort()
    for (const path of ["/api/prompts", "/api/prompts/stream"]) {
      const refusal = await refusalIn(daemon.send("POST", path, { text: "More" }))
      expect(refusal).toEqual([503, "5", expect.stringContaining("daemon.max_turns")])
    }
    expect(await chela.run("run", "More")).toMatchObject({ code: 1, stderr: expect.stringContaining("Try later") })
    open()
    await second
    const two = () => Promise.all(["a", "b"].map((text) => daemon.post("/api/prompts", { text })))
    await eventually(async () => expect(await two()).toMatchObject([{ text: "Done." }, { text: "Done." }]))
  })

  it("refuses more input for one session, and loses none that it took", async () => {
    const { model, daemon, open } = await held()
    const prompt = { text: "Go", session: "s" }
    const taken = await Promise.all(
      Array.from({ length: 101 }, () => daemon.send("POST", "/api/prompts/stream", prompt)),
    )
    const full = [429, "5", expect.stringContaining("100 messages waiting")]
    expect(await refusalIn(daemon.send("POST", "/api/prompts/stream", prompt))).toEqual(full)
    await eventually(() => expect(model.requests).toHaveLength(1))
    const steer = () => daemon.send("POST", "/api/sessions/s/steer", { text: "Hurry" })
    await Promise.all(Array.from({ length: 100 }, steer))
    expect(await refusalIn(steer())).toEqual(full)
    open()
    const streams = await Promise.all(taken.map((response) => response.text()))
    expect(streams.filter((text) => text.includes('"stop":"completed"'))).toHaveLength(101)
  })

  it("refuses a stream past its limit until one closes", async () => {
    const { daemon } = await held("max_streams = 1")
    const leaving = new AbortController()
    await daemon.send("GET", "/api/sessions/a/stream", undefined, leaving.signal)
    const follow = () => daemon.send("GET", "/api/sessions/b/stream")
    expect(await refusalIn(follow())).toEqual([503, "5", expect.stringContaining("daemon.max_streams")])
    leaving.abort()
    await eventually(async () => expect((await follow()).status).toBe(200))
  })

  it("refuses a large request while others fill its memory, and still takes a small one", async () => {
    const { daemon } = await held()
    const headers = { authorization: `Bearer ${daemon.token}`, "content-length": 64 * 2 ** 20, expect: "100-continue" }
    const uploads = Array.from({ length: 8 }, () => request(`${daemon.url}/api/prompts`, { method: "POST", headers }))
    const drop = () => uploads.forEach((upload) => upload.destroy())
    onTestFinished(drop)
    await Promise.all(
      uploads.map((upload) =>
        once(
          upload.on("error", () => {}),
          "continue",
        ),
      ),
    )
    const large = () => daemon.send("POST", "/api/sessions/s/steer", { text: "x".repeat(70_000) })
    expect(await refusalIn(large())).toEqual([503, "5", expect.stringContaining("bytes")])
    expect((await daemon.get("/api/health")).state).toBe("ok")
    drop()
    await eventually(async () => expect((await large()).status).toBe(200))
  })
})

it("describes in OpenAPI the events, receipts and schedules that it really gives", { timeout: 60_000 }, async () => {
  const model = await modelServer([calling("file_write", { path: "a", content: "x" }), "Done."])
  const chela = cli({ config: `${modelConfig(model.baseUrl)}[audiences.personal.tools]\nfile_write = "approval"\n` })
  await chela.run("cron", "add", "Go", "--every", "1h")
  const daemon = await daemonOf(chela)
  const stream = await daemon.send("POST", "/api/prompts/stream", {
    text: "Go",
    session: "s",
    workspace: chela.workspace,
  })
  await daemon.post(`/api/approvals/${(await daemon.firstParked()).id}`, { answer: "approve" })
  const streamed = [...(await stream.text()).matchAll(/^data: (.*)/gm)].map(([, data = ""]) => JSON.parse(data))
  await daemon.post("/api/sessions/s/reset")

  const { paths, components } = await daemon.get("/openapi.json")
  const expectFit = (schema: object, values: unknown) => {
    const check = Either.getOrThrow(checkOf({ ...schema, components }, "person"))
    expect([values, check(values), check([{ type: "user" }])]).toEqual([
      expect.arrayContaining([expect.anything()]),
      undefined,
      expect.stringContaining("required"),
    ])
  }
  for (const path of ["/api/sessions/{id}/events", "/api/sessions/{id}/receipts", "/api/schedules"]) {
    expectFit(
      paths[path].get.responses[200].content["application/json"].schema,
      await daemon.get(path.replace("{id}", "s")),
    )
  }
  expectFit({ type: "array", items: { $ref: "#/components/schemas/StreamedEvent" } }, streamed)
})
