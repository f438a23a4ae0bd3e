import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import { SqlClient } from "@effect/sql/SqlClient"
import { describe, expect, it } from "@effect/vitest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { readdirSync } from "node:fs"
import { onTestFinished, vi } from "vitest"
import { Agent, AgentConfig, Chela, StoreError, Tool } from "../../src/index.ts"
import { mock, mockApprovals, mockJournal, runTool } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const about = { name: "example", description: "An example.", input: Schema.Struct({}) }

class Stock extends Effect.Service<Stock>()("test/Stock", { succeed: { count: 7 } }) {}
class Billing extends Context.Tag("test/Billing")<Billing, { readonly total: () => Effect.Effect<number, string> }>() {}

const total = Tool.make({
  ...about,
  needs: [Billing, Stock],
  run: () =>
    Effect.gen(function* () {
      return `${(yield* (yield* Billing).total()) * (yield* Stock).count}`
    }),
})

describe("an embedded agent", () => {
  it.effect("has only the tools that it is given, and touches no home", () =>
    Effect.gen(function* () {
      const home = folder()
      vi.stubEnv("HOME", home).stubEnv("CHELA_HOME", home)
      onTestFinished(() => void vi.unstubAllEnvs())
      const { layer, requests } = scripted([calling("echo", { text: "hi" }), "Done."], { tools: [echo] })
      yield* Effect.provide(Agent.run("Go."), layer)
      expect(requests[0]?.tools.map(({ name }) => name)).toEqual(["echo"])
      expect(readdirSync(home)).toEqual([])
    }),
  )

  it.effect("takes the embedder's own services, which can be mocked like any other", () =>
    Effect.gen(function* () {
      const billing = mock(Billing, { total: () => Effect.succeed(6) })
      const own = Layer.merge(billing.layer, Stock.Default)
      billing.fail("total", "Billing is down.")
      expect((yield* Effect.provide(runTool(total, {}), own)).error).toBe("Billing is down.")
      const agent = Layer.provide(Chela.layer({ tools: [total] }), own)
      expect((yield* Effect.provide(Agent.callTool("example", {}), agent)).output).toBe("42")
      expect(billing.calls).toHaveLength(2)
    }),
  )

  it.effect("runs each call as its own caller", () => {
    const principal = Effect.flatMap(AgentConfig, (config) => config.principal())
    const run = () => Effect.map(principal, ({ owner, audience }) => `${owner} ${audience}`)
    const whoami = Tool.make({ ...about, needs: [AgentConfig], run })
    const config = { audiences: { team: { allowed_tools: ["example"] } } }
    return Effect.gen(function* () {
      const callers = [{ owner: "ada" }, { owner: "eve", audience: "team" }, {}] as const
      const results = yield* Effect.forEach(callers, (as) => Agent.callTool("example", {}, as), { concurrency: 3 })
      expect(results.map(({ output }) => output)).toEqual(["ada personal", "eve team", "local personal"])
    }).pipe(Effect.provide(Chela.layer({ tools: [whoami], config })))
  })

  it.effect("denies what needs approval until it is given someone to ask", () =>
    Effect.gen(function* () {
      const agent = Chela.layer({
        tools: [Tool.make({ ...about, needs: [], destructive: true, run: () => Effect.succeed("") })],
      })
      const call = Agent.callTool("example", {})
      expect((yield* Effect.provide(call, agent)).success).toBe(false)
      expect((yield* Effect.provide(call, Layer.provide(agent, mockApprovals(["once"]).layer))).success).toBe(true)
    }),
  )

  it.effect("fails with the error of a store that was swapped in", () => {
    const journal = mockJournal()
    journal.fail("open", new StoreError({ message: "The disk is full." }))
    return Effect.gen(function* () {
      expect((yield* Effect.flip(Agent.run("Go.", { session: "s" }))).message).toBe("The disk is full.")
      expect((yield* Agent.run("Go.", { session: "s" })).text).toBe("Done.")
    }).pipe(Effect.provide(Layer.provide(scripted(["Done."]).layer, journal.layer)))
  })

  it.effect("keeps apart from the application's own database and transactions", () => {
    const tables = Effect.flatMap(SqlClient, (sql) => sql<{ name: string }>`SELECT name FROM sqlite_master`)
    const run = () => Effect.map(tables, (rows) => rows.map(({ name }) => name).join())
    const tool = Tool.make({ ...about, needs: [SqlClient], run })
    const { layer, requests } = scripted([calling("example"), "One.", "Two."], { tools: [tool], home: folder() })
    return Effect.gen(function* () {
      const sql = yield* SqlClient
      yield* sql`CREATE TABLE orders (id)`
      yield* Agent.run("First.", { session: "s" })
      yield* Effect.flip(
        sql.withTransaction(Effect.andThen(Agent.run("Second.", { session: "s" }), Effect.fail("undo"))),
      )
      expect(resultsIn(requests[2]).map(({ text }) => text)).toEqual(["orders"])
    }).pipe(Effect.provide(Layer.provideMerge(layer, SqliteClient.layer({ filename: ":memory:" }))))
  })
})
