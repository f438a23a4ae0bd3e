import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { type ArchivedMessage, type ArchiveQuery, ChatArchive } from "../../services/ChatArchive.ts"
import { channelsConfig } from "../../services/config/channels.ts"
import { outranks } from "../../services/Principal.ts"
import { where } from "../search/planes.ts"
import { Database, type Migrations } from "../stores/Database.ts"
import type { Heard } from "./Adapter.ts"

const tables: Migrations = [
  [
    `CREATE TABLE chat_archive (
      id TEXT PRIMARY KEY, room TEXT NOT NULL, author TEXT NOT NULL, at BIGINT NOT NULL, text TEXT NOT NULL,
      folded TEXT NOT NULL
    )`,
    "CREATE INDEX chat_archive_by_age ON chat_archive (at)",
  ],
]

/** SQL folds the case of ASCII alone. */
const fold = (text: string) => text.normalize("NFKC").toLowerCase()
const containing = (word: string) => `%${fold(word).replaceAll(/[!%_]/g, "!$&")}%`

export const makeArchive = (database: Database["Type"]) => {
  const store = database.store("chat_archive", tables)
  const write = (sql: string, values: ReadonlyArray<unknown>) =>
    store.write((query) => query(sql, values), { sync: false })

  const put = ({ id, room, author, at, text }: ArchivedMessage) =>
    write("INSERT INTO chat_archive VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", [
      id,
      room,
      author,
      at,
      text,
      fold(text),
    ])

  return {
    put,
    add: ({ id, place, user, userName = user, text, at }: Heard) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        put({ id, room: place.room, author: userName, at: at ?? now, text }),
      ),
    amend: (id: string, text: string | undefined) =>
      text === undefined
        ? write("DELETE FROM chat_archive WHERE id = ?", [id])
        : write("UPDATE chat_archive SET text = ?, folded = ? WHERE id = ?", [text, fold(text), id]),
    search: Effect.fnUntraced(function* ({ words, room, since = 0, until, limit }: ArchiveQuery) {
      const { audience, generation } = yield* currentCaller
      const rooms = Object.entries(channelsConfig.of(generation).discord?.rooms ?? {})
        .filter(([id, readers]) => !outranks(readers, audience) && (room ?? id) === id)
        .map(([id]) => id)
      const filter = where(
        ["at >= ?", since],
        ["at < ?", until],
        ...words.map((word) => ["folded LIKE ? ESCAPE '!'", containing(word)] as const),
      )
      if (rooms.length === 0 || !filter) return []
      return yield* store.read<ArchivedMessage>(
        `SELECT id, room, author, at, text FROM chat_archive WHERE room IN (${rooms.map(() => "?").join()})
         AND ${filter.sql} ORDER BY at DESC LIMIT ?`,
        [...rooms, ...filter.values, limit],
      )
    }),
  }
}

export type Archive = ReturnType<typeof makeArchive>

export const layer: Layer.Layer<ChatArchive, never, Database> = Layer.effect(
  ChatArchive,
  Effect.map(Database, (database) => ({ search: makeArchive(database).search })),
)
