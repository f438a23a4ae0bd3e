import { expect, it } from "vitest"
import { slack } from "../channels/platforms/slack.ts"
import { obedient, owner, team } from "../channels/team.ts"
import { mcpServer, toolsNamed } from "../mcp/servers.ts"
import { calling } from "../support/agent.ts"
import { eventually } from "../support/daemon.ts"
import { serve } from "../support/server.ts"

const clockAt = (time: string) =>
  `--import=data:text/javascript,${encodeURIComponent(
    `const { now } = Date, shift = ${Date.parse(time)} - now(); Date.now = () => now() + shift`,
  )}`

it("sends one digest each weekday morning through a month of mishaps", { timeout: 180_000 }, async () => {
  const feeds: Record<string, Array<string>> = { "/a": ["Alpha"], "/b": ["Café crème"], "/c": ["Gamma"] }
  const site = await serve(({ url }, response) => {
    const encoding = url.pathname === "/b" ? "latin1" : "utf-8"
    const items = feeds[url.pathname]?.map((title) => `<item><title>${title}</title></item>`).join("")
    const label = encoding === "latin1" ? "ISO-8859-1" : "UTF-8"
    const xml = `<?xml version="1.0" encoding="${label}"?><rss version="2.0"><channel>${items}</channel></rss>`
    response.writeHead(200, { "content-type": "application/rss+xml" }).end(Buffer.from(xml, encoding))
  })
  const watch = Object.keys(feeds).map((path) => site.url + path)
  const notes = await mcpServer({ "tools/list": () => ({ tools: toolsNamed("archive") }) })
  let isModelBroken = false
  const { platform, model, chela, shown, restart, daemon } = await team("slack", slack, {
    config: `[network]\nallow_private_hosts = ["127.0.0.1:${site.port}"]\n[mcp.servers.notes]\nurl = "${notes.url}"`,
    script: (seen) => {
      const prompt = seen.prompts.at(-1) ?? ""
      if (!prompt.includes("has fired")) return obedient(seen)
      if (isModelBroken) return { status: 401, error: "The key has expired." }
      if (!seen.tools.includes("notes__archive")) return calling("tool_search", { query: "select:notes__archive" })
      if (seen.results.at(-1) !== "archive") return calling("notes__archive")
      return `Digest: ${Array.from(prompt.matchAll(/^- (.*)$/gm), ([, title]) => title).join(", ")}`
    },
  })
  const ask = (name: string, input: object) =>
    platform.say({ user: owner, text: `call ${name} ${JSON.stringify(input)}` })
  const wakeAt = (time: string) => {
    Object.assign(chela.env, { NODE_OPTIONS: clockAt(time) })
    return restart("SIGTERM")
  }
  const digests = () => platform.shown.flatMap(({ text }) => (text.includes("Digest:") ? text : []))
  const latestRun = (expected: object) =>
    eventually(async () => {
      const [{ id }] = await daemon().get("/api/schedules")
      expect((await daemon().get(`/api/schedules/${id}/runs`))[0]).toMatchObject(expected)
    })

  await wakeAt("2031-03-27T12:00Z")
  const schedule = { kind: "cron", expr: "30 7 * * 1-5", tz: "Europe/Paris" }
  ask("cron_add", { name: "digest", prompt: "Summarise the feeds.", schedule, watch })
  await shown(/03-28 07:30.*03-31 07:30/s, owner)

  ask("cron_run", { job_id: "digest", trial: true })
  await shown("Do this task now", owner)
  ask("notes__archive", {})
  const question = await shown("Approve", owner)
  platform.press(question, question.buttons.find((button) => button.includes("chat")) ?? "", owner)
  await shown("Result: archive", owner)

  await wakeAt("2031-03-28T06:30Z")
  await shown("Digest: Alpha, Café crème, Gamma", owner)

  // The clocks have gone forward, and nothing is new.
  const asked = model.requests.length
  await wakeAt("2031-03-31T05:30Z")
  await latestRun({ state: "unchanged", dueAt: Date.parse("2031-03-31T05:30Z") })
  expect(model.requests).toHaveLength(asked)

  feeds["/a"]?.push("Tuesday")
  await wakeAt("2031-04-01T10:00Z")
  await shown(/Late: this was due .*04-01 07:30.*Digest: Tuesday/s, owner)

  feeds["/c"]?.push("Wednesday")
  platform.state.failures = 1
  await wakeAt("2031-04-02T05:30Z")
  await shown("Digest: Wednesday", owner)
  await wakeAt("2031-04-02T06:00Z")
  await latestRun({ delivery: "delivered" })

  feeds["/c"]?.push("Thursday")
  isModelBroken = true
  await wakeAt("2031-04-03T05:30Z")
  await shown(/digest.* failed.*expired/s, owner)
  isModelBroken = false
  await wakeAt("2031-04-04T05:30Z")
  await shown("Digest: Thursday", owner)
  expect(digests()).toHaveLength(4)
})
