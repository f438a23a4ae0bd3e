import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Grant, Grants } from "../../services/Grants.ts"
import { newId } from "../../services/Id.ts"
import { Database, type Migrations } from "./Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE grants (
      id TEXT PRIMARY KEY, owner TEXT NOT NULL, audience TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
      scope TEXT NOT NULL, place TEXT NOT NULL, created_at BIGINT NOT NULL,
      UNIQUE (owner, audience, kind, subject, scope, place)
    )`,
  ],
]

const columns = `id, owner, audience, kind, subject, scope, place, created_at AS "createdAt"`
const ofKind = `SELECT ${columns} FROM grants WHERE owner = ? AND audience = ? AND kind = ?`

export const layer: Layer.Layer<Grants, never, Database> = Layer.effect(
  Grants,
  Effect.map(Database, (database) => {
    const store = database.store("grants", tables)
    return Grants.of({
      add: Effect.fnUntraced(function* ({ owner, audience, kind, subject, scope, place }) {
        const row = [newId("g"), owner, audience, kind, subject, scope, place, yield* Clock.currentTimeMillis]
        const upsert = `INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?)
          ON CONFLICT (owner, audience, kind, subject, scope, place) DO UPDATE SET place = excluded.place
          RETURNING ${columns}`
        const [grant] = yield* store.write((query) => query<Grant>(upsert, row))
        return grant ?? (yield* Effect.dieMessage("An upsert returned no row"))
      }),
      list: () => store.read<Grant>(`SELECT ${columns} FROM grants ORDER BY created_at, id`),
      find: ({ owner, audience }, kind, subjects) =>
        subjects === undefined
          ? store.read<Grant>(ofKind, [owner, audience, kind])
          : Effect.map(
              Effect.forEach(subjects, (subject) =>
                store.read<Grant>(`${ofKind} AND subject = ?`, [owner, audience, kind, subject]),
              ),
              (found) => found.flat(),
            ),
      revoke: (id) =>
        Effect.map(
          store.write((query) => query("DELETE FROM grants WHERE id = ? RETURNING id", [id])),
          (rows) => rows.length > 0,
        ),
    })
  }),
)
