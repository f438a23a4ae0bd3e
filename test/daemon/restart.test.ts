import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { pause } from "../../layers/backup/paused.ts"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer, type Seen } from "../support/modelServer.ts"

const hang = { events: [], hang: true }
const textOf = (seen: Seen) => JSON.stringify(seen.body)
const load = (name: string) => calling("tool_search", { query: `select:${name}` })
const soon = { kind: "after", after_seconds: 1 }
const runsOf = async (chela: ReturnType<typeof cli>, family: string, name: string) =>
  (await chela.run(family, "runs", name, "--json")).json()

describe("a daemon that is killed", { timeout: 90_000 }, () => {
  it("ends a parked child, a running job, an accepted webhook and a due reminder, each once", async () => {
    let isFirstLife = true
    const parent = [
      load("spawn_subagent"),
      calling("shell", { command: "echo started >> job.txt; sleep 300", background: true }),
      calling("spawn_subagent", { prompt: "CHILD-TASK", background: true }),
    ]
    const model = await modelServer((seen) => {
      const [text, step] = [textOf(seen), seen.results.length]
      if (text.includes("PARENT-TASK")) return parent[step] ?? "Noted."
      if (text.includes("CHILD-TASK"))
        return step === 0 ? calling("file_write", { path: "child.txt", content: "x" }) : "CHILD-DONE"
      if (text.includes("HOOK-TASK")) return isFirstLife ? hang : "HOOK-DONE"
      return "REMINDED"
    })
    const settings = '[webhooks]\nenabled = true\n[audiences.personal.tools]\nfile_write = "approval"\nshell = "auto"\n'
    const chela = cli({ config: modelConfig(model.baseUrl) + settings })
    const secret = "a secret of some length"
    await chela.call("set_webhook", { name: "hook", prompt: "HOOK-TASK", verification: "header_secret", secret })
    const deliver = async (url: string) =>
      (
        await fetch(`${url}/api/webhooks/hook`, {
          method: "POST",
          body: "{}",
          headers: { "x-webhook-secret": secret, "x-webhook-delivery": "1" },
        })
      ).text()

    const first = await daemonOf(chela)
    await first.post("/api/prompts", { text: "PARENT-TASK", session: "s", workspace: chela.workspace })
    const parked = await first.firstParked()
    expect(await deliver(first.url)).toContain("Accepted")
    await eventually(() =>
      expect([
        existsSync(join(chela.workspace, "job.txt")),
        model.requests.some((seen) => textOf(seen).includes("HOOK-TASK")),
      ]).toEqual([true, true]),
    )
    const frozen = first.signal("SIGSTOP")
    await chela.call("cron_add", { name: "reminder", prompt: "REMINDER-TASK", schedule: soon })
    await Promise.all([first.signal("SIGKILL"), frozen, setTimeout(1000)])
    isFirstLife = false

    const second = await daemonOf(chela)
    expect(await deliver(second.url)).toContain("Ignored")
    await second.post(`/api/approvals/${parked.id}`, { answer: "approve" })
    const ends = async (daemon: typeof first) => {
      const told: Array<string> = (await daemon.get("/api/sessions/s/events")).flatMap(
        (event: { type: string; message: { text: string } }) => (event.type === "user" ? event.message.text : []),
      )
      expect([/CHILD-DONE/, /Job .*lost/].map((news) => told.filter((text) => news.test(text)).length)).toEqual([1, 1])
      expect(await daemon.get(`/api/sessions/${parked.sessionId}/receipts`)).toMatchObject([
        { tool: "file_write", outcome: "succeeded" },
      ])
      expect(readFileSync(join(chela.workspace, "job.txt"), "utf8")).toBe("started\n")
      expect(await runsOf(chela, "webhooks", "hook")).toMatchObject([{ state: "ok", output: "HOOK-DONE" }])
      expect(await runsOf(chela, "cron", "reminder")).toMatchObject([{ state: "ok", output: "REMINDED" }])
      expect(model.requests.filter((seen) => textOf(seen).includes("REMINDER-TASK"))).toHaveLength(1)
    }
    await eventually(() => ends(second))
    await second.signal("SIGTERM")
    const asked = model.requests.length
    await ends(await daemonOf(chela))
    expect(model.requests).toHaveLength(asked)
  })

  it("does not run again a scheduled command that it was killed under", async () => {
    const chela = cli({ config: '[audiences.personal.tools]\nshell = "auto"\n' })
    const first = await daemonOf(chela)
    await chela.call("cron_add", { name: "job", command: "echo ran >> ran.txt; sleep 300", schedule: soon }, "--yes")
    await eventually(() => expect(readFileSync(join(chela.workspace, "ran.txt"), "utf8")).toBe("ran\n"))
    await first.signal("SIGKILL")
    await daemonOf(chela)
    await eventually(async () =>
      expect(await runsOf(chela, "cron", "job")).toMatchObject([
        { state: "failed", output: expect.stringContaining("unknown") },
      ]),
    )
    expect(readFileSync(join(chela.workspace, "ran.txt"), "utf8")).toBe("ran\n")
  })

  it("gives up a run that it dies under again and again", async () => {
    const model = await modelServer(() => hang)
    const chela = cli({ config: modelConfig(model.baseUrl) })
    await chela.call("cron_add", { name: "job", prompt: "Go", schedule: soon })
    for (const count of [1, 2, 3]) {
      const daemon = await daemonOf(chela)
      await eventually(() => expect(model.requests).toHaveLength(count))
      await daemon.signal("SIGKILL")
    }
    await daemonOf(chela)
    await eventually(async () =>
      expect(await runsOf(chela, "cron", "job")).toMatchObject([
        { state: "failed", output: expect.stringContaining("given up") },
      ]),
    )
    expect(model.requests).toHaveLength(3)
  })
})

describe("a daemon that starts", { timeout: 60_000 }, () => {
  it("runs no schedule of a restored home until it is resumed", async () => {
    const model = await modelServer(["Done."])
    const chela = cli({ config: modelConfig(model.baseUrl) })
    await chela.run("cron", "add", "Go", "--at", "1s", "--name", "job")
    pause(chela.home, "a backup")
    const [daemon] = await Promise.all([daemonOf(chela), setTimeout(1500)])
    expect([(await daemon.get("/api/health")).residents.schedules.state, await runsOf(chela, "cron", "job")]).toEqual([
      "paused",
      [],
    ])
    const [{ id }] = await daemon.get("/api/schedules")
    await chela.run("backup", "resume")
    await eventually(async () => expect(await daemon.get(`/api/schedules/${id}/runs`)).toMatchObject([{ state: "ok" }]))
  })

  it("takes up the child of another process that dies while it runs", async () => {
    const background = calling("spawn_subagent", { prompt: "Work.", background: true })
    const model = await modelServer(({ body, results }) => {
      const said = JSON.stringify(body)
      if (said.includes("You are a subagent")) return { events: [], hang: true }
      return said.includes("owner_restarted")
        ? "It was lost."
        : ([load("spawn_subagent"), background][results.length] ?? "Started.")
    })
    const chela = cli({ config: modelConfig(model.baseUrl) })
    const daemon = await daemonOf(chela)
    // A key that the daemon lacks makes the command work alone.
    Object.assign(chela.env, { OPENAI_API_KEY: "only-in-this-shell" })
    const alone = chela.start(["run", "Go", "--session", "s"])
    await eventually(() => expect(model.requests).toHaveLength(4))
    alone.child.kill("SIGKILL")
    const replies = async () => JSON.stringify(await daemon.get("/api/sessions/s/events")).match(/It was lost/g)
    await eventually(async () => expect(await replies()).toHaveLength(1))
  })
})
