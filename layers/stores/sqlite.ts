import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { join } from "node:path"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import { Database, type Query } from "./Database.ts"
import { makeGroupCommit } from "./groupCommit.ts"
import { formatsTable, migrated } from "./migrate.ts"

export const databaseFile = "chela.db"

const settings = [
  "PRAGMA busy_timeout = 15000",
  "PRAGMA synchronous = NORMAL",
  "PRAGMA journal_mode = WAL",
  "PRAGMA wal_autocheckpoint = 200",
  "PRAGMA journal_size_limit = 1048576",
  formatsTable,
]

const advice: ReadonlyArray<readonly [RegExp, string]> = [
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "It is damaged, and was left as it is. Restore a backup, or move it aside to start afresh.",
  ],
  [/^(SQLITE_FULL|ENOSPC)/, "Free some disk space; nothing that was acknowledged is lost."],
  [/^(SQLITE_(READONLY|CANTOPEN)|EACCES|EROFS|ENOTDIR|EEXIST)/, "Its folder must exist and be writable."],
  [/^SQLITE_BUSY/, "Another process is holding it."],
]

const explain = (filename: string) => (cause: unknown) => {
  const code = Predicate.hasProperty(cause, "code") ? String(cause.code) : ""
  const what = cause instanceof Error ? cause.message : String(cause)
  const todo = advice.find(([pattern]) => pattern.test(code))?.[1] ?? ""
  return new StoreError({ message: `The database ${filename} failed: ${what}. ${todo}`.trim() })
}

const make = Effect.gen(function* () {
  const { directory } = yield* Home
  const filename = directory === undefined ? ":memory:" : join(directory, databaseFile)
  const storeError = explain(filename)
  const client = yield* Effect.suspend(() => {
    // Closing any handle on a database drops the locks of the whole process, so an existing one is left alone.
    if (directory !== undefined && !existsSync(filename)) {
      mkdirSync(directory, { recursive: true, mode: 0o700 })
      closeSync(openSync(filename, "a", 0o600))
    }
    return SqliteClient.make({ filename, disableWAL: true, prepareCacheSize: 500, prepareCacheTTL: Infinity })
  }).pipe(
    Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
    Effect.catchAllDefect((defect) => storeError(defect)),
  )
  // Statements go straight to the connection: a templated one costs twenty times as much.
  const connection = yield* Effect.mapError(client.reserve, ({ cause }) => storeError(cause))
  const query: Query = (sql, params = []) =>
    Effect.mapError(connection.execute(sql, params, undefined), ({ cause }) => storeError(cause))
  // A pragma takes effect when it is prepared, so it must not come from the statement cache.
  const unprepared = (sql: string) =>
    Effect.suspend(() => connection.executeUnprepared(sql, [], undefined)).pipe(
      Effect.mapError(({ cause }) => storeError(cause)),
      Effect.catchAllDefect((defect) => storeError(defect)),
    )

  // Switching to WAL does not wait for other processes as other statements do.
  yield* Effect.retry(Effect.forEach(settings, unprepared), {
    while: ({ message }) => message.includes("locked"),
    schedule: Schedule.intersect(Schedule.jittered(Schedule.spaced(20)), Schedule.recurs(100)),
  })

  let syncing = false
  const lock = query("BEGIN IMMEDIATE")
  const begin = (sync: boolean) =>
    sync === syncing
      ? lock
      : Effect.flatMap(unprepared(`PRAGMA synchronous = ${sync ? "FULL" : "NORMAL"}`), () => {
          syncing = sync
          return lock
        })
  const base = yield* makeGroupCommit({ query, begin })
  return Database.of({ store: (name, migrations) => migrated(base, name, migrations) })
})

export const layer: Layer.Layer<Database, StoreError, Home> = Layer.scoped(Database, make)
