import { readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { calling } from "../support/agent.ts"
import { modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"
import { type Node, soon, threeNodes } from "./support/nodes.ts"
import { startPostgres } from "./support/postgres.ts"
import { sql } from "./support/schema.ts"

const ids = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}${i}`)
const repeatsIn = (lines: ReadonlyArray<string>) => lines.filter((line, i) => lines.indexOf(line) !== i)

const living = "SELECT 1 FROM cluster_runners WHERE last_heartbeat > NOW() - INTERVAL '6 s'"
const settings = '[audiences.personal.tools]\nfile_write = "approval"\nshell = "auto"\n[sandbox]\nbackend = "none"\n'

it(
  "loses nothing and repeats nothing through a kill, a pause and a crash of the database",
  { timeout: 600_000 },
  async () => {
    const database = await startPostgres()
    onTestFinished(database.remove)
    // It acts on every prompt that it is shown anew, so a prompt that is run twice has its effect twice.
    const model = await modelServer(({ body, prompts }) => {
      const last = body.messages.at(-1)
      if (last.role === "tool" && !last.content.includes("before it had any effect")) return setTimeout(200, "Done.")
      const [, verb, token] = [...(prompts.at(-1) ?? "").matchAll(/(MARK|PARK) (\w+(?:\.\d+)?)/g)].at(-1) ?? []
      if (token === undefined) return "Nothing more to do."
      return verb === "PARK"
        ? calling("file_write", { path: `${token}.txt`, content: "approved" })
        : calling("shell", { command: `echo ${token} >> effects.txt` })
    })
    const { operator, nodes } = await threeNodes(database.url, modelConfig(model.baseUrl) + settings)
    const [steady, killed, paused] = nodes
    const { workspace } = operator
    const linesOf = (name: string) => readFileSync(join(workspace, name), "utf8").trim().split("\n")

    const waiting = ids("parked", 12)
    for (const session of waiting) {
      steady.send("/prompts", { text: `PARK ${session}`, session, workspace, detached: true }).catch(() => {})
    }
    await soon(async () => expect(await steady.json("/approvals")).toHaveLength(waiting.length))

    const sessions = ids("s", 200)
    const answered: Array<{ readonly session: string; readonly token: string; readonly isCertain: boolean }> = []
    const refusals = new Map<string, number>()
    let gateways: ReadonlyArray<Node> = nodes
    let sent = 0
    let isOver = false
    const prompt = async (session: string) => {
      const token = `${session}.${++sent}`
      const reply = await gateways[sent % gateways.length]
        ?.json("/prompts", { text: `MARK ${token}`, session, workspace })
        .catch((error) => ({ message: String(error) }))
      if (reply.stop === "completed")
        return answered.push({
          session,
          token,
          isCertain: reply.toolCalls.some((call: { success: boolean }) => call.success),
        })
      const why = String(reply.message ?? reply.stop).replaceAll(/\d+/g, "N")
      refusals.set(why, (refusals.get(why) ?? 0) + 1)
      return setTimeout(200, 0)
    }
    const clients = 25
    const inTurns = (drive: (own: ReadonlyArray<string>) => Promise<void>) =>
      Promise.all(ids("", clients).map((_, client) => drive(sessions.filter((__, i) => i % clients === client))))
    const load = inTurns(async (own) => {
      for (let i = 0; !isOver; i++) await prompt(own[i % own.length] ?? "")
    })
    const moreAnswers = (count: number, from = answered.length) =>
      soon(() => expect(answered.length).toBeGreaterThan(from + count))

    await moreAnswers(200)
    const reminders = ids("once", 12)
    const [first] = await Promise.all([
      operator.run("cron", "add", "echo tick >> ticks.txt", "--shell", "--at", "1s", "--yes"),
      operator.run("cron", "add", "MARK once0", "--at", "5s"),
    ])
    expect(first).toMatchObject({ code: 0 })
    // Copies of the second, to fall due all through the failures.
    await sql(
      database.url,
      `INSERT INTO schedules SELECT id || n, owner, name || n, 'active', changed_at + 5000 + n * 3000, 0, changed_at,
     replace(body, 'once0', 'once' || n), NULL FROM schedules, generate_series(1, 11) AS n WHERE body LIKE '%once0%'`,
    )

    gateways = [steady, paused]
    killed.child.kill("SIGKILL")
    await soon(async () => expect(await sql(database.url, living)).toHaveLength(2))
    await moreAnswers(100)

    gateways = [steady]
    paused.child.kill("SIGSTOP")
    await soon(async () => expect(await sql(database.url, living)).toHaveLength(1))
    await moreAnswers(50)
    paused.child.kill("SIGCONT")
    await soon(async () =>
      expect(await sql(database.url, "SELECT DISTINCT address FROM cluster_locks")).toHaveLength(2),
    )
    gateways = [steady, paused]
    await moreAnswers(100)

    database.crash()
    await setTimeout(2000)
    database.start()
    await moreAnswers(100)
    isOver = true
    await load

    // With the failures over, every session answers at the first try.
    const failedBefore = new Map(refusals)
    await inTurns(async (own) => {
      for (const session of own) await prompt(session)
    })
    expect(refusals).toEqual(failedBefore)
    // A prompt fails only if its own gateway went away.
    expect([...refusals.keys()].filter((why) => !/fetch failed|has stopped|is stopping/.test(why))).toEqual([])
    console.log(`${answered.length} of ${sent} prompts were answered. The rest:`, refusals)

    const parked: ReadonlyArray<{ id: string }> = await paused.json("/approvals")
    expect(parked).toHaveLength(waiting.length)
    for (const { id } of parked) expect((await paused.send(`/approvals/${id}`, { answer: "approve" })).ok).toBe(true)
    await soon(() =>
      expect(waiting.flatMap((session) => linesOf(`${session}.txt`))).toEqual(waiting.map(() => "approved")),
    )

    const runs = "SELECT source, state, act_at FROM errands"
    await soon(async () =>
      expect(await sql(database.url, `${runs} WHERE act_at IS NULL`)).toHaveLength(reminders.length + 1),
    )
    expect(repeatsIn((await sql(database.url, runs)).map(({ source }) => source))).toEqual([])
    expect(linesOf("ticks.txt")).toEqual(["tick"])

    const effects = linesOf("effects.txt")
    expect(repeatsIn(effects)).toEqual([])
    expect(answered.filter(({ token, isCertain }) => isCertain && !effects.includes(token))).toEqual([])
    // Only a call that was in progress at a failure has an unknown outcome.
    expect(answered.filter(({ isCertain }) => !isCertain).length).toBeLessThanOrEqual(3 * clients)
    for (const session of sessions) {
      const events: ReadonlyArray<{ type: string; message: { text: string } }> = await steady.json(
        `/sessions/${session}/events`,
      )
      const said = events.flatMap(({ type, message }) => (type === "user" ? message.text.slice("MARK ".length) : []))
      expect(repeatsIn(said)).toEqual([])
      expect(said).toEqual(
        expect.arrayContaining(answered.flatMap((each) => (each.session === session ? each.token : []))),
      )
    }

    for (const { chela } of nodes) {
      const verified = (await chela.run("audit", "verify", "--json")).json()
      expect(verified).toMatchObject({ ok: true, problems: [] })
      expect(verified.receipts).toBeGreaterThanOrEqual(answered.length)
    }
  },
)
