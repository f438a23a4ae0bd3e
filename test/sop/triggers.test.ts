import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import type { SopRun } from "../../services/Sop.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"
import { install, procedure } from "./fixtures.ts"

const triggered = (trigger: string) => procedure("1. Only", `execution_mode = "auto"\n[[triggers]]\n${trigger}`)

const completed = (daemon: Awaited<ReturnType<typeof daemonOf>>, count: number) =>
  eventually(async () => {
    const runs: ReadonlyArray<SopRun> = await daemon.get("/api/sop/runs")
    expect(runs.map(({ state }) => state)).toEqual(Array(count).fill("completed"))
    return runs
  })

describe("the daemon", () => {
  it("starts a procedure by cron, also one added while it runs, and names a timing that it refuses", async () => {
    const model = await modelServer(() => "Done.")
    const chela = cli({ config: modelConfig(model.baseUrl) })
    const daemon = await daemonOf(chela)
    install(triggered('type = "cron"\nexpression = "*/2 * * * * *"'), chela.home)
    await eventually(async () =>
      expect((await daemon.get("/api/health")).residents.procedures.detail).toContain("at least 60 s apart"),
    )
    await chela.run("config", "set", "scheduler.min_interval_secs", "1")
    await eventually(async () => expect((await daemon.get("/api/sop/runs")).at(-1)?.state).toBe("completed"))
  })

  it("feeds no cron trigger that a tool could have written", async () => {
    const model = await modelServer(() => "Done.")
    const chela = cli({ config: `${modelConfig(model.baseUrl)}[scheduler]\nmin_interval_secs = 1\n` })
    const library = join(install(triggered('type = "cron"\nexpression = "* * * * * *"'), chela.workspace), "sops")
    await chela.run("config", "set", "sop.sops_dir", library)
    const daemon = await daemonOf(chela)
    await setTimeout(2500)
    expect((await daemon.get("/api/health")).residents.procedures.detail).toContain("a tool could rewrite p")
    expect(await daemon.get("/api/sop/runs")).toEqual([])
    await chela.run("config", "set", "security.protected_paths", JSON.stringify([library]))
    await eventually(async () => expect((await daemon.get("/api/sop/runs")).at(-1)?.state).toBe("completed"))
  })

  it("gives each of several files that arrive together a run", async () => {
    const model = await modelServer(() => setTimeout(200, "Done."))
    const [chela, inbox] = [cli({ config: modelConfig(model.baseUrl) }), folder({ "old.json": "" })]
    install(triggered(`type = "filesystem"\npath = "${inbox}/*.json"\nevents = ["created"]`), chela.home)
    const daemon = await daemonOf(chela)
    await eventually(async () => expect((await daemon.get("/api/health")).residents.procedures.state).toBe("ok"))
    await setTimeout(1500)
    for (const name of ["a.json", "b.json", "c.txt", "old.json"]) writeFileSync(join(inbox, name), "{}")
    expect((await completed(daemon, 2)).map(({ payload }) => payload)).toEqual(
      expect.arrayContaining(
        ["a.json", "b.json"].map((file_name) => ({
          event: "created",
          path: join(inbox, file_name),
          file_name,
          extension: "json",
        })),
      ),
    )
  })

  it("runs a procedure once for each delivery, with the route's rights, across a crash", async () => {
    let isFirstLife = true
    const model = await modelServer(() => (isFirstLife ? { events: [], hang: true } : "Done."))
    const chela = cli({ config: `${modelConfig(model.baseUrl)}[webhooks]\nenabled = true\n` })
    install(triggered('type = "webhook"\npath = "/sop/deploy"'), chela.home)
    const secret = "a secret of some length"
    await chela.call("set_webhook", { name: "deploy", prompt: "ROUTE-PROMPT", verification: "header_secret", secret })
    const first = await daemonOf(chela)
    for (const n of [1, 2]) {
      const headers = { "x-webhook-secret": secret, "x-webhook-event": "push" }
      await fetch(`${first.url}/api/webhooks/deploy`, { method: "POST", body: JSON.stringify({ n }), headers })
    }
    await eventually(() => expect(model.requests).toHaveLength(1))
    await first.signal("SIGKILL")
    isFirstLife = false

    const runs = await completed(await daemonOf(chela), 2)
    expect(runs.map(({ payload }) => payload)).toEqual(expect.arrayContaining([{ n: 1 }, { n: 2 }]))
    expect(runs.map(({ principal }) => principal.audience)).toEqual(["public", "public"])
    expect(JSON.stringify(model.requests)).not.toContain("ROUTE-PROMPT")
  })

  it("goes on with a command's run that was killed, and leaves one that a person interrupted", async () => {
    let isFirstLife = true
    const model = await modelServer(() => (isFirstLife ? { events: [], hang: true } : "Done."))
    const chela = cli({ config: modelConfig(model.baseUrl) })
    install(procedure("1. Only", 'execution_mode = "auto"\nmax_concurrent = 2'), chela.home)
    for (const [before, signal] of (["SIGINT", "SIGKILL"] as const).entries()) {
      const { child, done } = chela.start(["sop", "run", "p", "--yes", "--payload", signal])
      await eventually(() => expect(model.requests).toHaveLength(before + 1))
      child.kill(signal)
      await done
    }
    isFirstLife = false
    const daemon = await daemonOf(chela)
    await eventually(async () =>
      expect(await daemon.get("/api/sop/runs")).toMatchObject([
        { payload: "SIGINT", state: "running" },
        { payload: "SIGKILL", state: "completed" },
      ]),
    )
    expect(model.requests).toHaveLength(3)
  })
})

it("refuses a cron trigger that could never fire", async () => {
  const chela = cli()
  install(triggered('type = "cron"\nexpression = "every day"'), chela.home)
  expect(await chela.run("sop", "validate")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("is no cron expression"),
  })
})
