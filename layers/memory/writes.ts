import { chunksOf } from "effect/Array"
import * as Effect from "effect/Effect"
import { newId } from "../../services/Id.ts"
import { type MemoryChange, type MemoryEntry, MemoryError, type NewMemory } from "../../services/MemoryPlane.ts"
import type { Plane, Writer } from "../search/planes.ts"
import { termsColumn } from "../search/search.ts"
import type { Query } from "../stores/Database.ts"
import { columns, type MemoryRow, planes } from "./tables.ts"

const longest = { key: 1000, content: 200_000, category: 200, namespace: 200 } as const

/** The same key, however a keyboard composed it. */
const tidyKey = (key: string) => key.trim().toWellFormed().normalize()

const check = (memory: NewMemory) => {
  for (const field of ["key", "content", "category", "namespace"] as const) {
    const value = memory[field]
    if (value?.trim() === "") return new MemoryError({ message: `A memory's ${field} cannot be empty.` })
    if ((value?.length ?? 0) > longest[field]) {
      return new MemoryError({ message: `A memory's ${field} is limited to ${longest[field]} characters.` })
    }
  }
  return Effect.void
}

const rowBy = (query: Query, plane: Plane, column: "key" | "id", value: string) =>
  query<MemoryRow>(`SELECT ${columns} FROM memories WHERE plane = ? AND ${column} = ?`, [plane.first, value]).pipe(
    Effect.map(([row]) => row),
  )

export const rowNamed = Effect.fnUntraced(function* (query: Query, plane: Plane, name: string) {
  return (yield* rowBy(query, plane, "key", tidyKey(name))) ?? (yield* rowBy(query, plane, "id", name.trim()))
})

/** The index is flushed after each statement, so rows go in many at a time. */
const rowsPerInsert = 256

/** What is rewritten moves to a new position, among what was saved with it. */
export const upsert = Effect.fnUntraced(function* (query: Query, writer: Writer, memories: ReadonlyArray<NewMemory>) {
  const keys = new Set<string>()
  for (const memory of memories) {
    yield* check(memory)
    const key = tidyKey(memory.key)
    if (keys.has(key)) return yield* new MemoryError({ message: `The key "${key}" is given twice.` })
    keys.add(key)
  }

  const stored: Array<MemoryEntry & { readonly replaced: boolean }> = []
  for (const batch of chunksOf(memories, rowsPerInsert)) {
    const { plane, position } = yield* planes.reserve(query, writer.planeName, batch.length)
    const replaced = yield* query<MemoryRow>(
      `DELETE FROM memories WHERE plane = ? AND key IN (${batch.map(() => "?").join()}) RETURNING ${columns}`,
      [plane.first, ...batch.map(({ key }) => tidyKey(key))],
    )
    const oldByKey = new Map(replaced.map((row) => [row.key, row]))
    const values = batch.flatMap((memory, i) => {
      const key = tidyKey(memory.key)
      const old = oldByKey.get(key)
      const { content, session = writer.session, updatedAt = writer.now } = memory
      const { category = old?.category ?? "core", namespace = old?.namespace ?? "default" } = memory
      const { id = newId("mem"), createdAt = memory.createdAt ?? updatedAt } = old ?? {}
      stored.push({ id, key, content, category, namespace, session, createdAt, updatedAt, replaced: old !== undefined })
      const terms = termsColumn(key, content)
      return [position + i, plane.first, id, key, category, namespace, session, createdAt, updatedAt, terms, content]
    })
    yield* query(`INSERT INTO memories VALUES ${batch.map(() => "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").join()}`, values)
  }
  return stored
})

export const changed = (content: string, change: MemoryChange): Effect.Effect<string, MemoryError> => {
  if ("content" in change) return Effect.succeed(change.content)
  const parts = content.split(change.oldText)
  return parts.length === 2
    ? Effect.succeed(parts.join(change.newText))
    : new MemoryError({
        message: `The text to replace occurs ${parts.length - 1} times in that memory, and must occur once.`,
      })
}
