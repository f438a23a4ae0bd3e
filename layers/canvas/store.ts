import * as Effect from "effect/Effect"
import type { Drawing } from "../../services/Canvas.ts"
import type { Database, Migrations } from "../stores/Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE canvases (
      key TEXT PRIMARY KEY, plane TEXT NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, audience TEXT NOT NULL,
      version TEXT NOT NULL, rendered_at BIGINT NOT NULL, type TEXT NOT NULL, content TEXT NOT NULL
    )`,
    "CREATE INDEX canvases_by_plane ON canvases (plane)",
  ],
]

export interface CanvasListing {
  readonly key: string
  readonly id: string
  readonly owner: string
  readonly audience: string
  readonly version: string
  readonly renderedAt: number
}

export type StoredDrawing = Drawing & { readonly version: string }

/** The canvases of every owner. It checks nobody's rights: `Canvas` does. */
export const canvasStore = (database: Database["Type"]) => {
  const { read, write } = database.store("canvases", tables)
  return {
    write,
    list: read<CanvasListing>(
      `SELECT key, id, owner, audience, version, rendered_at AS "renderedAt" FROM canvases
       ORDER BY rendered_at DESC LIMIT 200`,
    ),
    find: (key: string) =>
      Effect.map(
        read<StoredDrawing>("SELECT type, content, version FROM canvases WHERE key = ?", [key]),
        ([row]) => row,
      ),
  }
}
