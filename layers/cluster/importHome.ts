import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import { existsSync, renameSync } from "node:fs"
import { join } from "node:path"
import type { Generation } from "../../services/config/Section.ts"
import { StoreError } from "../../services/StoreError.ts"
import * as Postgres from "../postgres/Database.ts"
import { dialect } from "../search/dialect.ts"
import { Database, type Query } from "../stores/Database.ts"
import { databaseFile } from "../stores/sqlite.ts"
import { admit, settingsOf } from "./stores.ts"

const rowsPerInsert = 500
const bytesPerInsert = 4_000_000

const countingKeys = `SELECT table_name AS table, column_name AS key FROM information_schema.columns
  WHERE table_schema = current_schema() AND is_identity = 'YES'`

const refuse = (message: string) => new StoreError({ message })
const reading = <A>(action: () => A) =>
  Effect.try({
    try: action,
    catch: (cause) =>
      refuse(
        cause instanceof Sqlite.SqliteError && cause.code === "SQLITE_BUSY"
          ? "Another process is using this home. Stop it first."
          : `${databaseFile} cannot be read: ${String(cause)}`,
      ),
  })

/** Nobody else can have it open meanwhile, and closing it leaves the whole database in the one file. */
const openAlone = (path: string) =>
  Effect.acquireRelease(
    reading(() => new Sqlite(path, { fileMustExist: true, timeout: 1000 })),
    (source) => Effect.sync(() => source.close()),
  ).pipe(Effect.tap((source) => reading(() => source.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"))))

const copyRows = Effect.fnUntraced(function* (source: Sqlite.Database, table: string, query: Query) {
  const rows = yield* Effect.acquireRelease(
    reading(() => source.prepare<[], ReadonlyArray<unknown>>(`SELECT * FROM ${table}`).raw().iterate()),
    (open) => Effect.sync(() => open.return?.()),
  )
  const nextPage = reading(() => {
    const page: Array<ReadonlyArray<unknown>> = []
    for (let bytes = 0; page.length < rowsPerInsert && bytes < bytesPerInsert;) {
      const { done, value } = rows.next()
      if (done) break
      page.push(value)
      for (const cell of value) if (typeof cell === "string" || cell instanceof Uint8Array) bytes += cell.length
    }
    return page
  })
  let count = 0
  for (let page = yield* nextPage; page.length > 0; page = yield* nextPage) {
    yield* query(
      `INSERT INTO ${table} VALUES ${page.map((row) => `(${row.map(() => "?").join()})`).join()}`,
      page.flat(),
    )
    count += page.length
  }
  return count
}, Effect.scoped)

/** The stores' SQL is portable, so the file's own schema serves, whichever stores and versions it holds. */
const copyAll = Effect.fnUntraced(function* (source: Sqlite.Database, query: Query) {
  if ((yield* query("SELECT 1 FROM formats WHERE name <> 'cluster'")).length > 0) {
    return yield* refuse("The PostgreSQL database is in use already. A home can be imported only into an empty one.")
  }
  const objects = yield* reading(() =>
    source
      .prepare<[], { name: string; kind: string; sql: string }>(
        `SELECT s.name, s.sql, COALESCE(l.type, s.type) AS kind FROM sqlite_schema s
         LEFT JOIN pragma_table_list l ON l.name = s.name WHERE s.name NOT LIKE 'sqlite%' ORDER BY s.rowid`,
      )
      .all(),
  )
  const counts: Record<string, number> = {}
  for (const { name, sql } of objects.filter(({ kind }) => kind === "table")) {
    if (name !== "formats") yield* query(sql)
    counts[name] = yield* copyRows(source, name, query)
  }
  for (const { table, key } of yield* query<{ table: string; key: string }>(countingKeys)) {
    yield* query(`SELECT setval(pg_get_serial_sequence('${table}', '${key}'), MAX(${key})) FROM ${table}`)
  }
  for (const { name, kind, sql } of objects) {
    if (kind === "index") yield* query(sql)
    if (kind === "virtual") yield* Effect.forEach(dialect.termIndex(name.replace(/_terms$/, "")), (each) => query(each))
  }
  return counts
})

/** Copies a home's database into PostgreSQL in one transaction, and sets the file aside. Gives the rows of each table. */
export const importHome = Effect.fnUntraced(function* (home: string, generation: Generation) {
  const settings = yield* settingsOf(home, generation)
  const path = join(home, databaseFile)
  if (!existsSync(path)) return yield* refuse(`There is no ${path} to import.`)
  const rows = yield* Effect.gen(function* () {
    const source = yield* openAlone(path)
    yield* admit(home)
    return yield* (yield* Database).store("import", []).write((query) => copyAll(source, query))
  }).pipe(Effect.scoped, Effect.provide(Postgres.layer(settings)))
  const keptAt = `${path}.imported`
  yield* reading(() => renameSync(path, keptAt))
  return { rows, keptAt }
})
