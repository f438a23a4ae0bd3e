import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { slack } from "../channels/platforms/slack.ts"
import { owner, team } from "../channels/team.ts"
import { cli } from "../support/cli.ts"
import { install, procedure } from "./fixtures.ts"

const steps = "1. **Restart**\n   - kind: checkpoint"
const byCron = procedure(steps, 'admission_policy = "hold"\n[[triggers]]\ntype = "cron"\nexpression = "* * * * * *"')

describe("a gate that nobody is watching", { timeout: 60_000 }, () => {
  it("is announced to the operator once, and once more when it is overdue, across a restart", async () => {
    const config = "[scheduler]\nmin_interval_secs = 1\n[sop]\napproval_timeout_secs = 3600"
    const { platform, chela, shown, restart } = await team("slack", slack, { config })
    install(byCron, chela.home)
    const { text } = await shown("waits for approval", owner)
    await restart("SIGKILL")
    await chela.run("config", "set", "sop.approval_timeout_secs", "1")
    await shown("has waited over 1 s", owner)
    await setTimeout(3500)
    expect(platform.shown).toHaveLength(2)
    const [, id = ""] = /chela sop approve (\w+)/.exec(text) ?? []
    expect((await chela.run("sop", "approve", id, "--json")).json().state).toBe("completed")
  })

  const cancelling = '[sop]\napproval_timeout_secs = 1\napproval_timeout_action = "cancel"'

  it("cancels its run at the timeout, if so configured, and says so", async () => {
    const { chela, shown, daemon } = await team("slack", slack, { config: cancelling })
    install(procedure(steps), chela.home)
    await chela.run("sop", "run", "p")
    await shown("was cancelled", owner)
    expect(await daemon().get("/api/sop/runs")).toMatchObject([{ state: "cancelled" }])
  })

  it("takes no approval after that timeout, also with no daemon", async () => {
    const chela = cli({ config: cancelling })
    install(procedure(steps), chela.home)
    const { id } = (await chela.run("sop", "run", "p", "--json")).json()
    await setTimeout(1000)
    const { code, json } = await chela.run("sop", "approve", id, "--json")
    expect([code, json()]).toMatchObject([1, { state: "cancelled", error: expect.stringContaining("within 1 s") }])
  })
})
