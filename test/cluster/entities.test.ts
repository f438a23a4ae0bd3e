import { EventEmitter, once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, vi } from "vitest"
import type { SopRun } from "../../services/Sop.ts"
import { mattermost } from "../channels/platforms/mattermost.ts"
import { token } from "../channels/platforms/Platform.ts"
import { slack } from "../channels/platforms/slack.ts"
import { telegram } from "../channels/platforms/telegram.ts"
import { obedient, owner } from "../channels/team.ts"
import { install, procedure } from "../sop/fixtures.ts"
import { calling } from "../support/agent.ts"
import { modelConfig } from "../support/daemon.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"
import { type Node, soon, threeNodes } from "./support/nodes.ts"
import { schemaUrl, sql } from "./support/schema.ts"

const timeout = 300_000
const hang = { events: [], hang: true }
const numbers = (count: number) => Array.from({ length: count }, (_, i) => i)
const pidOf = ({ holder }: { readonly holder?: string | undefined }) => Number.parseInt(holder ?? "")

it(
  "spreads subagents and schedules over the nodes, and brings a child's question to its parent",
  { timeout },
  async () => {
    const spawns = numbers(8).map((i) => ({ name: "spawn_subagent", input: { prompt: `CHILD ${i}` } }))
    const parent = [calling("tool_search", { query: "select:spawn_subagent" }), { calls: spawns }]
    const model = await modelServer(({ prompts: [prompt = ""], results }) => {
      if (prompt.includes("PARENT")) return parent[results.length] ?? results.join()
      const [, i] = /CHILD (\d)/.exec(prompt) ?? []
      if (i === undefined) return hang
      return results.length === 0 ? calling("file_write", { path: `${i}.txt`, content: "x" }) : `Report ${i}.`
    })
    const url = await schemaUrl()
    const settings = '[audiences.personal.tools]\nfile_write = "approval"\n[scheduler]\nmax_concurrent = 16\n'
    const { operator, nodes } = await threeNodes(url, modelConfig(model.baseUrl) + settings)
    const [first, second] = nodes

    for (const session of ["a", "b"]) {
      const response = await first.send("/prompts/stream", { text: "PARENT", session, workspace: folder() })
      let [heard, answered] = ["", new Set<string>()]
      for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        heard += text
        for (const [, id = ""] of heard.matchAll(/"id":"(ask_\w+)"/g)) {
          if (answered.size < answered.add(id).size) await second.send(`/approvals/${id}`, { answer: "approve" })
        }
      }
      const { answer } = JSON.parse([...heard.matchAll(/^data: (.*)$/gm)].at(-1)?.[1] ?? "")
      expect(answer.text.match(/Report \d/g)).toEqual(numbers(8).map((i) => `Report ${i}`))
      // The call had the reports, so no notice repeats them.
      const events: ReadonlyArray<{ type: string }> = await first.json(`/sessions/${session}/events`)
      expect(events.filter(({ type }) => type === "user")).toHaveLength(1)
    }
    const apart = "SELECT 1 FROM agent_runs r JOIN sessions s ON s.id = r.parent WHERE r.holder <> s.holder"
    expect((await sql(url, apart)).length).toBeGreaterThan(0)

    // One node hears of them, and each runs on the node of its actor.
    await operator.run("cron", "add", "Wait", "--at", "1h")
    const copies = "SELECT id || n * 7919, owner, name || n, state, changed_at, 0, changed_at, body, NULL"
    await sql(url, `INSERT INTO schedules ${copies} FROM schedules, generate_series(1, 15) AS n`)
    await first.chela.run("cron", "add", "Wait", "--at", "1s")
    const running = await soon(async () => {
      const rows = await sql(url, "SELECT holder FROM errands WHERE state = 'running'")
      expect(rows).toHaveLength(16)
      return rows
    })
    expect(new Set(running.map(pidOf)).size).toBeGreaterThan(1)
  },
)

it("starts a procedure once for each file, and finishes it when its node is killed", { timeout }, async () => {
  const killed = new EventEmitter()
  const afterKill = once(killed, "killed").then(() => "Done.")
  const model = await modelServer(({ prompts, results }) => {
    const step = /Step (\d) of 2/.exec(prompts.join())?.[1]
    if (results.length === 0) return calling("shell", { command: `echo ${step} >> log` })
    return afterKill
  })
  const [url, inbox, workspace] = [await schemaUrl(), folder(), folder({ log: "" })]
  const settings = `[audiences.personal.tools]\nshell = "auto"\n[sandbox]\nbackend = "none"\n[sop]\nworkspace = "${workspace}"\n`
  const { operator, nodes } = await threeNodes(url, modelConfig(model.baseUrl) + settings)
  expect((await operator.run("sop", "status", "--json")).json()).toEqual([])
  const trigger = `execution_mode = "auto"\nmax_concurrent = 9\n[[triggers]]\ntype = "filesystem"\npath = "${inbox}/*"\nevents = ["created"]`
  for (const { chela } of nodes) install(procedure("1. First\n2. Second", trigger), chela.home)
  const runs = async (): Promise<ReadonlyArray<SopRun>> =>
    (await sql(url, "SELECT body FROM sop_runs")).map(({ body }) => JSON.parse(body))

  // A file that comes before the watch has begun starts nothing.
  let files = 0
  while ((await runs()).length === 0) {
    writeFileSync(join(inbox, `${files++}.json`), "{}")
    await vi.waitUntil(async () => (await runs()).length > 0, { timeout: 8000, interval: 200 }).catch(() => {})
  }
  await soon(() => expect(model.requests.some(({ results }) => results.length > 0)).toBe(true))
  const holders = (await runs()).map(pidOf)
  expect(nodes.find(({ child }) => holders.includes(child.pid ?? 0))?.child.kill("SIGKILL")).toBe(true)
  killed.emit("killed")

  const ended = await soon(async () => {
    const all = await runs()
    expect(new Set(all.map(({ state }) => state))).toEqual(new Set(["completed"]))
    return all
  })
  expect(new Set(ended.map(({ payload }) => JSON.stringify(payload))).size).toBe(ended.length)
  expect(readFileSync(join(workspace, "log"), "utf8").trim().split("\n").toSorted()).toEqual(
    ["1", "2"].flatMap((step) => ended.map(() => step)),
  )
})

it("connects each channel on one node, and on another when that is killed", { timeout }, async () => {
  const model = await modelServer(obedient)
  const platforms = Object.entries({ slack: await slack(), telegram: await telegram(), mattermost: await mattermost() })
  const tables = platforms.map(
    ([name, { settings }]) => `[channels.${name}]\n${settings}\nusers = { ${owner} = "personal" }\n`,
  )
  const { nodes } = await threeNodes(await schemaUrl(), modelConfig(model.baseUrl) + tables.join(""), { BOT: token })

  const answersOnce = async (among: ReadonlyArray<Node>, text: string) => {
    const hosts = await soon(async () => {
      const health = await Promise.all(among.map((node) => node.json("/health")))
      const found = platforms.map(([name]) =>
        among.filter((_, i) => health[i].residents[`channels.${name}`]?.state === "ok"),
      )
      expect(found.map(({ length }) => length)).toEqual([1, 1, 1])
      return found.flat()
    })
    for (const [, platform] of platforms) {
      platform.say({ user: owner, text })
      await soon(() => expect(platform.shown.filter((each) => each.text.includes(text))).toHaveLength(1))
    }
    return hosts
  }
  const [victim] = await answersOnce(nodes, "Before")
  victim?.child.kill("SIGKILL")
  await answersOnce(
    nodes.filter((node) => node !== victim),
    "After",
  )
  for (const [, { shown }] of platforms) expect(shown.filter(({ text }) => text.includes("Echo"))).toHaveLength(2)
})
