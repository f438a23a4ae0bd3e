import * as Struct from "effect/Struct"
import type { MemoryEntry, MemoryFilter } from "../../services/MemoryPlane.ts"
import { dialect } from "../search/dialect.ts"
import { planesOf, where } from "../search/planes.ts"
import type { Migrations } from "../stores/Database.ts"

export const planes = planesOf("memories")

export const memoryTables: Migrations = [
  [
    planes.table,
    `CREATE TABLE memories (
      position INTEGER PRIMARY KEY, plane BIGINT NOT NULL, id TEXT NOT NULL, key TEXT NOT NULL, category TEXT NOT NULL,
      namespace TEXT NOT NULL, session TEXT NOT NULL, created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL,
      terms TEXT NOT NULL, content TEXT NOT NULL, UNIQUE (plane, key), UNIQUE (plane, id)
    )`,
    "CREATE INDEX memories_by_age ON memories (plane, updated_at)",
    ...dialect.termIndex("memories"),
  ],
  [
    `CREATE TABLE memory_vectors (
      position INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE, model TEXT NOT NULL,
      signs BLOB NOT NULL, vector BLOB NOT NULL
    )`,
    "CREATE INDEX memory_signs ON memory_vectors (model, position, signs)",
  ],
]

export const columns = `position, id, key, content, category, namespace, session,
  created_at AS "createdAt", updated_at AS "updatedAt"`

export type MemoryRow = MemoryEntry & { readonly position: number }

export const entryOf = (row: MemoryRow): MemoryEntry => Struct.omit(row, "position")

export const filterOf = ({ category, namespace, session, since, until }: MemoryFilter) =>
  where(
    ["category = ?", category],
    ["namespace = ?", namespace],
    ["session = ?", session],
    ["updated_at >= ?", since],
    ["updated_at <= ?", until],
  )
