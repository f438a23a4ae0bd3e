import { expect, it } from "@effect/vitest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { onTestFinished } from "vitest"
import * as Postgres from "../../layers/postgres/Database.ts"
import { Lease } from "../../layers/postgres/Lease.ts"
import { Database, type Query } from "../../layers/stores/Database.ts"
import { freePort } from "./support/postgres.ts"
import { schemaUrl, sql } from "./support/schema.ts"

const tables = [["CREATE TABLE notes (name TEXT PRIMARY KEY, count INTEGER NOT NULL)"]]

const join = (url: string) =>
  Effect.map(Layer.build(Postgres.layer({ url: Redacted.make(url), leaseMs: 30_000 })), (built) => ({
    store: Context.get(built, Database).store("notes", tables),
    lease: Context.get(built, Lease),
  }))

/** Right only if nothing comes between its two statements. */
const increment = (name: string) =>
  Effect.fnUntraced(function* (query: Query) {
    const [row] = yield* query<{ count: number }>("SELECT count FROM notes WHERE name = ?", [name])
    const upsert = "INSERT INTO notes VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET count = excluded.count"
    yield* query(upsert, [name, (row?.count ?? 0) + 1])
  })

const newSchema = Effect.promise(() => schemaUrl())

it.scopedLive("serialises the writes of several runtimes, about one session or none", () =>
  Effect.gen(function* () {
    const url = yield* newSchema
    const runtimes = yield* Effect.all([join(url), join(url), join(url)], { concurrency: "unbounded" })
    const writers = runtimes.map(({ store }, i) =>
      Effect.repeatN(store.write(increment("a"), i === 0 ? undefined : { sync: true, session: "a" }), 49),
    )
    yield* Effect.all(writers, { concurrency: "unbounded" })
    expect(yield* runtimes[0].store.read("SELECT count FROM notes")).toEqual([{ count: 150 }])
  }),
)

it.scopedLive("keeps any text as it was given, and sorts it as SQLite does", () =>
  Effect.gen(function* () {
    const { store } = yield* join(yield* newSchema)
    const names = ["$1 ? '", "B", "a\0b", "b\uFFFF0", "é😀"]
    for (const name of names) yield* store.write(increment(name))
    const rows = yield* store.read<{ name: string }>("SELECT name FROM notes WHERE name <> '?' ORDER BY name")
    expect(rows.map(({ name }) => name)).toEqual(names)
  }),
)

it.scopedLive("lets a runtime that was taken for dead write nothing more", () =>
  Effect.gen(function* () {
    const url = yield* newSchema
    const [first, second] = [yield* join(url), yield* join(url)]
    expect([first.lease.isAlive(second.lease.self), second.lease.isAlive(first.lease.self)]).toEqual([true, true])
    yield* first.store.write(increment("a"))
    yield* Effect.promise(() => sql(url, `UPDATE runtimes SET alive = FALSE WHERE serial = ${first.lease.serial}`))
    expect((yield* Effect.flip(first.store.write(increment("a")))).message).toContain("passed to others")
    yield* Effect.all([first.lease.lost.await, second.lease.departure.await])
    expect(second.lease.isAlive(first.lease.self)).toBe(false)
    expect(yield* second.store.read("SELECT count FROM notes")).toEqual([{ count: 1 }])
  }),
)

/** Stands before the server, and cuts the connection that carries the next commit. */
const cuttingProxy = async (url: string, isDelivered: boolean) => {
  const state = { isArmed: false }
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {})
    upstream.pipe(client.on("error", () => {}))
    client.on("close", () => upstream.end())
    client.on("data", (data) => {
      const isCut = state.isArmed && data.includes("; COMMIT")
      if (!isCut || isDelivered) upstream.write(data)
      if (!isCut) return
      state.isArmed = false
      client.destroy()
    })
  })
  const proxied = new URL(url)
  proxied.port = String(await freePort())
  await once(server.listen(Number(proxied.port), "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  return { url: proxied.href, state }
}

it.scopedLive.each([true, false])(
  "writes once when the connection breaks at a commit that arrives: %s",
  (isDelivered) =>
    Effect.gen(function* () {
      const { url, state } = yield* Effect.promise(async () => cuttingProxy(await schemaUrl(), isDelivered))
      const { store } = yield* join(url)
      yield* store.write(increment("a"))
      state.isArmed = true
      yield* store.write(increment("a"))
      expect([state.isArmed, yield* store.read("SELECT count FROM notes")]).toEqual([false, [{ count: 2 }]])
    }),
)
