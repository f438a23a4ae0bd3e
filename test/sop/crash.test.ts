import Sqlite from "better-sqlite3"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"
import { install, procedure } from "./fixtures.ts"

const triage = procedure(`1. **Classify**
   - when: $.steps.1.level == "high"
   - next: 3
2. **File away**
   - terminal: true
3. **Fix**
   - requires_confirmation: true
4. **Report**`)

it("loses and repeats no step when it is killed before and after the work of each", { timeout: 120_000 }, async () => {
  const chela = cli({ files: { log: "" } })
  install(triage, chela.home)
  const killedAt: Array<string> = []
  let running: ReturnType<typeof chela.start> | undefined
  const model = await modelServer(async ({ body, results }) => {
    const step = /Step (\d) of 4/.exec(JSON.stringify(body))?.[1]
    const moment = `${results.length === 0 ? "before" : "after"} ${step}`
    if (!killedAt.includes(moment)) {
      killedAt.push(moment)
      running?.child.kill("SIGKILL")
      await running?.done
    }
    return results.length === 0
      ? { calls: [{ name: "shell", input: { command: `echo ${step} >> log` } }] }
      : '{"level":"high"}'
  })
  const sop = (...args: ReadonlyArray<string>) => (running = chela.start(["sop", ...args, "--yes"])).done
  const latest = async () => (await chela.run("sop", "status", "--json")).json()[0]

  await sop("run", "p", ...model.flags())
  for (let run = await latest(), tries = 0; run.endedAt === undefined && tries < 10; run = await latest(), tries++) {
    await sop(run.state === "running" ? "resume" : "approve", run.id)
  }

  expect(killedAt).toEqual([1, 3, 4].flatMap((step) => [`before ${step}`, `after ${step}`]))
  expect(readFileSync(join(chela.workspace, "log"), "utf8")).toBe("1\n3\n4\n")
  const { state, history } = await latest()
  expect([state, history.map(({ step, event }: { step: number; event: string }) => `${step} ${event}`)]).toEqual([
    "completed",
    ["1 started", "1 completed", "3 gated", "3 approved", "3 completed", "4 completed"],
  ])
})

it("gives up a step that the daemon dies under again and again", { timeout: 120_000 }, async () => {
  const model = await modelServer(() => ({ events: [], hang: true }))
  const chela = cli({ config: modelConfig(model.baseUrl) })
  install(procedure("1. Fatal\n   - on_failure: retry:2"), chela.home)
  const first = chela.start(["sop", "run", "p"])
  const asked = (times: number) => eventually(() => expect(model.requests).toHaveLength(times))
  await asked(1)
  first.child.kill("SIGKILL")
  await first.done
  // A stop that is asked for is no crash.
  await chela.run("config", "set", "daemon.drain_secs", "0")
  for (const [i, signal] of (["SIGTERM", "SIGKILL", "SIGKILL"] as const).entries()) {
    const daemon = await daemonOf(chela)
    await asked(i + 2)
    await daemon.signal(signal)
  }
  const daemon = await daemonOf(chela)
  await eventually(async () =>
    expect(await daemon.get("/api/sop/runs")).toMatchObject([
      { state: "failed", error: expect.stringContaining("3 times") },
    ]),
  )
  expect(model.requests).toHaveLength(4)
})

it("takes a finished step's answer from its journal when the run had not yet recorded it", async () => {
  const chela = cli()
  install(procedure("1. Only"), chela.home)
  const model = await modelServer(["The answer."])
  const { id } = (await chela.run("sop", "run", "p", "--json", ...model.flags())).json()
  const database = new Sqlite(join(chela.home, "chela.db"))
  database.exec(`UPDATE sop_runs SET ended_at = NULL,
    body = json_remove(json_set(body, '$.state', 'running', '$.piped', NULL), '$.endedAt', '$.history[1]')`)
  database.close()
  expect((await chela.run("sop", "resume", id, "--json")).json()).toMatchObject({
    state: "completed",
    piped: "The answer.",
  })
  expect(model.requests).toHaveLength(1)
})
