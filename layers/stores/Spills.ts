import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { dayMs } from "../../services/calendar.ts"
import { currentCaller } from "../../services/Caller.ts"
import { sessionScope, Spills, spillScope } from "../../services/Spills.ts"
import { Database, type Migrations } from "./Database.ts"

const keptForMs = 30 * dayMs

const tables: Migrations = [
  [
    `CREATE TABLE spills (
      scope TEXT NOT NULL, call_id TEXT NOT NULL, saved_at BIGINT NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (scope, call_id)
    )`,
    "CREATE INDEX spills_by_age ON spills (saved_at)",
  ],
]

export const layer: Layer.Layer<Spills, never, Database> = Layer.effect(
  Spills,
  Effect.map(Database, (database) => {
    const store = database.store("spills", tables)
    return Spills.of({
      save: Effect.fnUntraced(function* (callId, text) {
        const row = [spillScope(yield* currentCaller), callId, yield* Clock.currentTimeMillis, text] as const
        yield* store.write(
          (query) =>
            Effect.andThen(
              query("DELETE FROM spills WHERE saved_at < ?", [row[2] - keptForMs]),
              query(
                "INSERT INTO spills VALUES (?, ?, ?, ?) ON CONFLICT (scope, call_id) DO UPDATE SET body = excluded.body",
                row,
              ),
            ),
          { sync: false },
        )
      }),
      forget: (session) =>
        store.write((query) => Effect.asVoid(query("DELETE FROM spills WHERE scope = ?", [sessionScope(session)]))),
      load: Effect.fnUntraced(function* (callId) {
        const key = [spillScope(yield* currentCaller), callId]
        const [row] = yield* store.read<{ body: string }>(
          "SELECT body FROM spills WHERE scope = ? AND call_id = ?",
          key,
        )
        return row?.body
      }),
    })
  }),
)
