import { expect, it } from "@effect/vitest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { onTestFinished } from "vitest"
import * as Postgres from "../../layers/postgres/Database.ts"
import { Membership } from "../../layers/postgres/Membership.ts"
import { Database, type Query } from "../../layers/stores/Database.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { freePort } from "./support/postgres.ts"
import { schemaUrl, sql } from "./support/schema.ts"

const tables = [["CREATE TABLE notes (name TEXT PRIMARY KEY, count INTEGER NOT NULL)"]]

const join = (url: string, leaseMs = 600_000) =>
  Effect.map(Layer.build(Postgres.layer({ url: Redacted.make(url), leaseMs })), (built) => ({
    store: Context.get(built, Database).store("notes", tables),
    ...Context.get(built, Membership),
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

it.scopedLive("fails only the write at fault among those that commit together, and says why", () =>
  Effect.gen(function* () {
    const { store } = yield* join(yield* newSchema)
    yield* store.write(increment("taken"))
    const clash = (query: Query) => query("INSERT INTO notes VALUES (?, 0)", ["taken"])
    const writes = [
      increment("a"),
      clash,
      increment("a"),
      (query: Query) => Effect.andThen(clash(query), increment("b")(query)),
    ]
    const outcomes = writes.map((write, i) =>
      Effect.match(store.enqueue<unknown, StoreError>(write, true, i % 2 === 0 ? "a" : `s${i}`), {
        onSuccess: () => "held",
        onFailure: ({ message }) => message,
      }),
    )
    const duplicate = expect.stringContaining("duplicate key")
    expect(yield* Effect.all(outcomes)).toEqual(["held", duplicate, "held", duplicate])
    expect(yield* store.read("SELECT * FROM notes WHERE name <> 'taken'")).toEqual([{ name: "a", count: 2 }])
  }),
)

it.scopedLive("does not run far ahead of the server in a long transaction, such as an import", () =>
  Effect.gen(function* () {
    const { store } = yield* join(yield* newSchema)
    const page = "x".repeat(600_000)
    let pages = 0
    const addPage = (query: Query) =>
      Effect.suspend(() => (pages++, query("INSERT INTO notes VALUES ('same', length(?))", [page])))
    const error = yield* Effect.flip(store.write((query) => Effect.repeatN(addPage(query), 99)))
    expect([error.message, pages]).toEqual([expect.stringContaining("duplicate key"), 3])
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

it.scopedLive("takes a runtime for dead once its row has expired, and lets it write nothing more", () =>
  Effect.gen(function* () {
    const url = yield* newSchema
    const [first, second] = [yield* join(url), yield* join(url, 1000)]
    const silence = `UPDATE cluster_runners SET last_heartbeat = last_heartbeat + $1::interval WHERE machine_id = ${first.machineId}`
    const shift = (by: string) => Effect.promise(() => sql(url, silence.replace("$1", `'${by}'`)))
    yield* shift("1 hour")
    yield* first.store.write(increment("a"))
    expect(yield* second.presence.isAlive(first.presence.self)).toBe(true)
    yield* shift("-2 hours")
    yield* Effect.repeat(second.presence.isAlive(first.presence.self), { until: (isAlive) => !isAlive })
    expect((yield* Effect.flip(first.store.write(increment("a")))).message).toContain("passed to others")
    yield* first.lost
    expect(yield* second.store.read("SELECT count FROM notes")).toEqual([{ count: 1 }])
  }),
)

it.scopedLive("opens a database of format 0.1.0, whose processes are then dead", () =>
  Effect.gen(function* () {
    const url = yield* newSchema
    const released = `CREATE TABLE formats (name TEXT PRIMARY KEY, version BIGINT NOT NULL);
      CREATE TABLE runtimes (serial BIGSERIAL PRIMARY KEY, alive BOOLEAN); INSERT INTO runtimes VALUES (1, TRUE);
      ${tables.join()}; INSERT INTO formats VALUES ('notes', 1); INSERT INTO notes VALUES ('a', 1)`
    yield* Effect.promise(() => sql(url, released))
    const { store, presence, machineId } = yield* join(url)
    yield* store.write(increment("a"))
    expect(yield* store.read("SELECT count, to_regclass('runtimes') AS old FROM notes")).toEqual([
      { count: 2, old: null },
    ])
    expect(yield* presence.isAlive(`1_node${machineId}`)).toBe(false)
  }),
)

/** Stands before the server, and cuts the connection that next carries `marker`. */
const cuttingProxy = async (url: string, marker: string, isDelivered: boolean) => {
  const state = { isArmed: false }
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {})
    upstream.pipe(client.on("error", () => {}))
    client.on("close", () => upstream.end())
    client.on("data", (data) => {
      const isCut = state.isArmed && data.includes(marker)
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

it.scopedLive.each([
  { marker: "COMMIT\0", isDelivered: true },
  { marker: "COMMIT\0", isDelivered: false },
  { marker: "INSERT INTO notes", isDelivered: true },
])("writes once when the connection breaks at $marker, which arrives: $isDelivered", ({ marker, isDelivered }) =>
  Effect.gen(function* () {
    const { url, state } = yield* Effect.promise(async () => cuttingProxy(await schemaUrl(), marker, isDelivered))
    const { store } = yield* join(url)
    yield* store.write(increment("a"))
    state.isArmed = true
    yield* store.write((query) =>
      query("INSERT INTO notes VALUES ('a', 0) ON CONFLICT (name) DO UPDATE SET count = notes.count + 1"),
    )
    expect([state.isArmed, yield* store.read("SELECT count FROM notes")]).toEqual([false, [{ count: 2 }]])
  }),
)
