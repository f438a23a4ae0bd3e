import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { realpathSync } from "node:fs"
import { dayMs } from "../../services/calendar.ts"
import { currentCaller } from "../../services/Caller.ts"
import { StoreError } from "../../services/StoreError.ts"
import { fingerprint } from "../files/seen.ts"
import { Home } from "../Home.ts"
import { decrypt, encrypt, newKey } from "../secrets/cipher.ts"
import { keyFile } from "../secrets/keyFile.ts"
import { Database, type Migrations } from "../stores/Database.ts"
import { type Kept, nearestFolder, noFile, plan, tooLarge } from "./restore.ts"
import { Undo } from "./Undo.ts"

const keptForMs = 14 * dayMs
const sweepEveryMs = 60 * 60 * 1000

const tables: Migrations = [
  [
    `CREATE TABLE undo_files (
      session TEXT NOT NULL, turn TEXT NOT NULL, path TEXT NOT NULL, workspace TEXT NOT NULL, at BIGINT NOT NULL,
      original TEXT NOT NULL, mode INTEGER, latest TEXT NOT NULL, prior TEXT NOT NULL, mixed INTEGER NOT NULL,
      anchor TEXT NOT NULL, PRIMARY KEY (session, turn, path)
    )`,
    "CREATE INDEX undo_files_by_age ON undo_files (at)",
    // Apart, so that a further edit does not write the content again.
    `CREATE TABLE undo_contents (
      session TEXT NOT NULL, turn TEXT NOT NULL, path TEXT NOT NULL, body BYTEA NOT NULL,
      PRIMARY KEY (session, turn, path)
    )`,
  ],
]

const oneFile = "session = ? AND turn = ? AND path = ?"
const oneTurn = "session = ? AND turn = ?"

const realFolder = (path: string) =>
  Either.getOrElse(
    Either.try(() => realpathSync.native(path)),
    () => path,
  )

const make = Effect.gen(function* () {
  const store = (yield* Database).store("undo", tables)
  const { directory } = yield* Home
  let known: string | undefined
  /** Old content may hold secrets, and the database is not where those are kept. */
  const withKey = <A>(use: (key: string) => A) =>
    Effect.try({
      try: () => use((known ??= keyFile(directory, "undo.key", newKey))),
      catch: (cause) =>
        new StoreError({ message: `The undo key in ${directory}/keys does not work: ${String(cause)}` }),
    })
  const forget = (where: string, params: ReadonlyArray<unknown>, sync: boolean) =>
    store.write(
      Effect.fnUntraced(function* (query) {
        const files = `SELECT session, turn, path FROM undo_files WHERE ${where}`
        yield* query(`DELETE FROM undo_contents WHERE (session, turn, path) IN (${files})`, params)
        yield* query(`DELETE FROM undo_files WHERE ${where}`, params)
      }),
      { sync },
    )
  let sweptAt = -Infinity
  let lastAt = 0

  return Undo.of({
    keep: Effect.fnUntraced(function* ({ path, before, after }) {
      const { log, turnId, callId, workspace = "" } = yield* currentCaller
      const id = [log.id, turnId ?? callId ?? "", path]
      // Turns are undone in the order of this, so no two changes share it.
      const at = (lastAt = Math.max(lastAt + 1, yield* Clock.currentTimeMillis))
      const was = !before ? noFile : before.bytes ? fingerprint(before.bytes) : tooLarge
      const now = after ? fingerprint(after) : noFile
      const row = [...id, realFolder(workspace), at, was, before?.mode ?? null, now, was, nearestFolder(path)]
      const bytes = before?.bytes
      yield* store.write(
        Effect.fnUntraced(function* (query) {
          const earlier = yield* query(
            `UPDATE undo_files
             SET mixed = CASE WHEN ? IN (latest, prior) THEN mixed ELSE 1 END, prior = ?, latest = ?, at = ?
             WHERE ${oneFile} RETURNING path`,
            [was, was, now, at, ...id],
          )
          if (earlier.length > 0) return
          yield* query("INSERT INTO undo_files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)", row)
          if (!bytes) return
          const body = yield* withKey((key) => encrypt(key, path, bytes))
          yield* query("INSERT INTO undo_contents VALUES (?, ?, ?, ?)", [...id, body])
        }),
        { sync: false },
      )
      if (at - sweptAt > sweepEveryMs) yield* forget("at < ?", [(sweptAt = at) - keptForMs], false)
    }),

    forget: (session) => forget("session = ?", [session], true),

    undo: Effect.fnUntraced(function* ({ of, changed, dryRun }) {
      const [column, value] = "session" in of ? ["session", of.session] : ["workspace", realFolder(of.workspace)]
      const [latest] = yield* store.read<{ session: string; turn: string }>(
        `SELECT session, turn FROM undo_files WHERE ${column} = ? ORDER BY at DESC LIMIT 1`,
        [value],
      )
      if (!latest) return undefined
      const turn = [latest.session, latest.turn]
      const contentOf = (path: string) =>
        Effect.flatMap(
          store.read<{ body: Uint8Array }>(`SELECT body FROM undo_contents WHERE ${oneFile}`, [...turn, path]),
          ([row]) => withKey((key) => decrypt(key, path, row?.body ?? new Uint8Array())),
        )
      const kept = yield* store.read<Kept>(`SELECT * FROM undo_files WHERE ${oneTurn} ORDER BY at DESC`, turn)
      const steps = yield* Effect.forEach(kept, (each) => plan(each, changed, contentOf(each.path)))
      const files = steps.map(({ file }) => file).toSorted((a, b) => (a.path < b.path ? -1 : 1))
      const applied = !dryRun && (changed !== "refuse" || files.every(({ conflict }) => conflict === undefined))
      if (applied) {
        // If this is cut off, the files that it restored need nothing on the next run.
        for (const { apply } of steps) yield* apply
        yield* forget(oneTurn, turn, true)
      }
      return { ...latest, applied, files }
    }),
  })
})

export const layer: Layer.Layer<Undo, never, Database | Home> = Layer.effect(Undo, make)
