import * as Effect from "effect/Effect"
import { Database, type Migrations, type Store } from "../stores/Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE channel_routes (session TEXT PRIMARY KEY, thread TEXT NOT NULL, body TEXT NOT NULL)`,
    "CREATE INDEX channel_routes_by_thread ON channel_routes (thread)",
    `CREATE TABLE channel_inbox (
      position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, state TEXT NOT NULL, body TEXT
    )`,
    `CREATE TABLE channel_outbox (
      position INTEGER PRIMARY KEY, key TEXT NOT NULL, part INTEGER NOT NULL, lane TEXT NOT NULL, at BIGINT NOT NULL,
      state TEXT NOT NULL, due_at BIGINT NOT NULL, attempts INTEGER NOT NULL, outcome TEXT, body TEXT,
      UNIQUE (key, part)
    )`,
    "CREATE INDEX channel_outbox_by_lane ON channel_outbox (state, lane, position)",
    `CREATE TABLE channel_questions (
      id TEXT PRIMARY KEY, at BIGINT NOT NULL, state TEXT NOT NULL, closes_at BIGINT NOT NULL, body TEXT NOT NULL
    )`,
    "CREATE INDEX channel_questions_by_state ON channel_questions (state)",
    `CREATE TABLE channel_answers (
      position INTEGER PRIMARY KEY, question TEXT NOT NULL, person TEXT NOT NULL, answer TEXT NOT NULL,
      UNIQUE (question, person, answer)
    )`,
    "CREATE TABLE channel_notes (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
  ],
  // The runtime that is posting it just now.
  ["ALTER TABLE channel_outbox ADD COLUMN holder TEXT"],
]

export const channelStore: Effect.Effect<Store, never, Database> = Effect.map(Database, (database) =>
  database.store("channels", tables),
)

const keptForMs = 30 * 24 * 60 * 60 * 1000

/** Forgets what is too old for any platform to deliver again. */
export const prune = (store: Store, now: number) =>
  store.write(
    (query) =>
      Effect.all([
        query("DELETE FROM channel_inbox WHERE state = 'done' AND at < ?", [now - keptForMs]),
        query("DELETE FROM channel_outbox WHERE state <> 'waiting' AND at < ?", [now - keptForMs]),
        query("DELETE FROM channel_questions WHERE closes_at < ?", [now - keptForMs]),
        query("DELETE FROM channel_answers WHERE question NOT IN (SELECT id FROM channel_questions)"),
      ]),
    { sync: false },
  )

export const notesIn = (store: Store) => ({
  get: (key: string) =>
    Effect.map(
      store.read<{ value: string }>("SELECT value FROM channel_notes WHERE key = ?", [key]),
      ([row]) => row?.value,
    ),
  set: (key: string, value: string, options?: { readonly sync: boolean }) =>
    store.write(
      (query) =>
        Effect.asVoid(
          query("INSERT INTO channel_notes VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", [
            key,
            value,
          ]),
        ),
      options,
    ),
})
