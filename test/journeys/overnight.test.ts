import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slack } from "../channels/platforms/slack.ts"
import { owner, team } from "../channels/team.ts"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { eventually } from "../support/daemon.ts"

const spawn = (prompt: string) => ({ name: "spawn_subagent", input: { prompt, background: true } })

it("keeps a night's research within budget, through a restart and a move", { timeout: 120_000 }, async () => {
  let refusals = 0
  const { platform, model, chela, shown, restart, daemon } = await team("slack", slack, {
    config: `[sessions]\nforward_after_secs = 1\n[audiences.personal.tools]\nfile_write = "approval"\n`,
    script: ({ prompts: [task = ""], results }) => {
      const step = results.length
      if (task.includes("LOOPER")) return calling("file_read", { path: "missing.txt" })
      if (task.includes("THROTTLED"))
        return refusals++ === 0 ? { status: 429, error: "Slow down", headers: { "retry-after": "1" } } : "FOUND-IT"
      if (task.includes("WRITER"))
        return step === 0 ? calling("file_write", { path: "report.md", content: "Findings" }) : "WROTE-IT"
      if (task.includes("SPENDER"))
        return { ...calling("file_read", { path: `${step}.txt` }), usage: { input: 100_000, output: 0 } }
      const steps = [
        calling("tool_search", { query: "select:spawn_subagent" }),
        { calls: ["LOOPER", "THROTTLED", "WRITER"].map(spawn) },
      ]
      return steps[step] ?? "Noted."
    },
  })
  const configOf = ({ home }: typeof chela) => readFileSync(join(home, "config.toml"), "utf8")
  appendFileSync(join(chela.home, "config.toml"), "# My own note.\n[budget]\ndaily_tokens = 250000\n")
  await chela.call("memory_store", { key: "topic", content: "The research is about herons." })
  await chela.run("cron", "add", "Tidy up", "--every", "7d", "--name", "weekly")
  await daemon().post("/api/prompts", { text: "Research.", session: "night", workspace: chela.workspace })

  const reports = async () => {
    const events: ReadonlyArray<{ type: string; message: { text: string } }> =
      await daemon().get("/api/sessions/night/events")
    const told = events.flatMap(({ type, message }) => (type === "user" ? message.text : []))
    return [/tool_cycle_stopped/, /FOUND-IT/, /WROTE-IT/].map((news) => told.filter((text) => news.test(text)).length)
  }
  await eventually(async () => expect(await reports()).toEqual([1, 1, 0]))
  const question = await shown(/began elsewhere.*report\.md/s, owner)
  expect(await chela.run("config", "set", "models.retries", "3")).toMatchObject({ code: 0 })
  await restart("SIGTERM")

  platform.press(question, question.buttons[0] ?? "", owner)
  await eventually(async () => expect(await reports()).toEqual([1, 1, 1]))
  expect(readFileSync(join(chela.workspace, "report.md"), "utf8")).toBe("Findings")
  expect(platform.shown.filter(({ text }) => text.includes("began elsewhere"))).toHaveLength(1)

  const spender = await daemon().post("/api/prompts", { text: "SPENDER", workspace: chela.workspace })
  expect(spender.stop).toBe("budget")
  expect(model.requests.filter(({ prompts }) => prompts[0]?.includes("SPENDER"))).toHaveLength(3)

  const backup = (await chela.run("backup")).stdout.trim()
  const elsewhere = cli()
  expect(await elsewhere.run("backup", "restore", backup, "--yes")).toMatchObject({ code: 0 })
  expect(configOf(elsewhere)).toBe(configOf(chela))
  expect(configOf(elsewhere)).toMatch(/\$\{BOT\}.*# My own note\./s)
  expect((await elsewhere.run("cron", "list", "--json")).json()).toMatchObject([{ name: "weekly" }])
  expect((await elsewhere.call("memory_recall", { query: "herons" })).output).toContain("about herons")
})
