import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { memoryConfig } from "../../services/config/memory.ts"
import type { Http } from "../../services/Http.ts"
import { MemoryError, type MemoryFilter, MemoryPlane } from "../../services/MemoryPlane.ts"
import type { Redactor } from "../../services/Redactor.ts"
import type { Secrets } from "../../services/Secrets.ts"
import { currentWriter, type Plane, type Writer } from "../search/planes.ts"
import { Database, type Query } from "../stores/Database.ts"
import { type Embed, makeEmbed } from "./embed.ts"
import { noEndpoint, recall } from "./recall.ts"
import { columns, entryOf, filterOf, type MemoryRow, memoryTables, planes } from "./tables.ts"
import { makeVectors } from "./vectors.ts"
import { changed, rowNamed, upsert } from "./writes.ts"

const rateLimitWaits = 4

const within = (plane: Plane, filter: MemoryFilter) => {
  const { sql = "TRUE", values = [] } = filterOf(filter) ?? {}
  return { sql: `position BETWEEN ? AND ? AND ${sql}`, values: [plane.first, plane.last, ...values] }
}

export const makeMemoryPlane = (database: Database["Type"], embed: Embed): MemoryPlane["Type"] => {
  const store = database.store("memory", memoryTables)
  const vectors = makeVectors(store, embed)
  const write = <A, E>(transaction: (query: Query, plane: Plane, writer: Writer) => Effect.Effect<A, E>) =>
    Effect.flatMap(currentWriter, (writer) =>
      store.write((query) =>
        Effect.flatMap(planes.find(query, writer.planeName), (plane) => transaction(query, plane, writer)),
      ),
    )

  return {
    store: (memories) => write((query, _, writer) => upsert(query, writer, memories)),
    recall: (request) => recall(store.read, vectors, request),
    embed: Effect.fnUntraced(function* () {
      const config = memoryConfig.of((yield* currentCaller).generation).embeddings
      if (config === undefined) return yield* new MemoryError({ message: noEndpoint })
      return (yield* vectors.catchUp(config, yield* planes.current(store.read), Infinity, rateLimitWaits)).embedded
    }),
    get: Effect.fnUntraced(function* (name) {
      const row = yield* rowNamed(store.read, yield* planes.current(store.read), name)
      return row && entryOf(row)
    }),
    update: (name, change) =>
      write(
        Effect.fnUntraced(function* (query, plane, writer) {
          const row = yield* rowNamed(query, plane, name)
          if (!row) return yield* new MemoryError({ message: `There is no memory with the key or id "${name}".` })
          const content = yield* changed(row.content, change)
          yield* upsert(query, writer, [{ key: row.key, content }])
          return { ...entryOf(row), content, session: writer.session, updatedAt: writer.now }
        }),
      ),
    forget: (name) =>
      write(
        Effect.fnUntraced(function* (query, plane) {
          const row = yield* rowNamed(query, plane, name)
          if (row) yield* query("DELETE FROM memories WHERE position = ?", [row.position])
          return row && entryOf(row)
        }),
      ),
    export: Effect.fnUntraced(function* (filter) {
      const { sql, values } = within(yield* planes.current(store.read), filter)
      const rows = yield* store.read<MemoryRow>(
        `SELECT ${columns} FROM memories WHERE ${sql} ORDER BY position`,
        values,
      )
      return rows.map(entryOf)
    }),
    purge: (filter) =>
      write((query, plane) => {
        const { sql, values } = within(plane, filter)
        return Effect.map(query(`DELETE FROM memories WHERE ${sql} RETURNING position`, values), (rows) => rows.length)
      }),
  }
}

export const layer: Layer.Layer<MemoryPlane, never, Database | Http | Secrets | Redactor> = Layer.effect(
  MemoryPlane,
  Effect.zipWith(Database, makeEmbed, makeMemoryPlane),
)
