import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import {
  Journal,
  type JournalEvent,
  type Letter,
  SessionError,
  type SessionHeader,
  type SessionSummary,
} from "../../services/Journal.ts"
import type { Receipt } from "../../services/Receipt.ts"
import { StoreError } from "../../services/StoreError.ts"
import { extendChain } from "../audit/chain.ts"
import { Signer } from "../audit/Signer.ts"
import { Database, type Query } from "./Database.ts"
import { journalTables } from "./journalTables.ts"
import { Presence } from "./Presence.ts"
import { makeSessionLog } from "./sessionLog.ts"

interface SessionRow extends Omit<SessionHeader, "workspace"> {
  readonly workspace: string | null
  readonly created_at: number
  readonly updated_at: number
  readonly holder: string | null
  readonly epoch: number
}

const summaryOf = ({ id, kind, owner, audience, title, ...row }: SessionRow): SessionSummary => ({
  id,
  kind,
  owner,
  audience,
  title,
  workspace: row.workspace ?? undefined,
  createdAt: row.created_at,
  updatedAt: row.updated_at,
})

const bodies = <A>(query: Query, sql: string, id: string) =>
  Effect.tryMap(query<{ body: string }>(sql, [id]), {
    try: (rows): ReadonlyArray<A> => rows.map(({ body }) => JSON.parse(body)),
    catch: () => new StoreError({ message: `The journal of session ${id} is damaged. Restore it from a backup.` }),
  })

const allEvents = "SELECT body FROM events WHERE session = ? ORDER BY seq"
const allReceipts = "SELECT body FROM receipts WHERE session = ? ORDER BY seq"
const unreadLetters = "SELECT body FROM letters WHERE session = ? AND body IS NOT NULL ORDER BY seq"
const oneSession = "SELECT * FROM sessions WHERE id = ?"

const make = Effect.gen(function* () {
  const store = (yield* Database).store("journal", journalTables)
  const presence = yield* Presence
  const signer = yield* Signer
  const clock = yield* Effect.clock
  const now = () => clock.unsafeCurrentTimeMillis()

  const claim = Effect.fnUntraced(function* (header: SessionHeader, query: Query) {
    const { id, kind, owner, audience, title, workspace = null } = header
    const [row] = yield* query<SessionRow>(oneSession, [id])
    if (row === undefined) {
      const values = [id, kind, owner, audience, title, workspace, now(), now(), presence.self]
      yield* query("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", values)
      return { header, epoch: 1, events: [], letters: [], last: undefined }
    }
    if (row.holder !== null && presence.isAlive(row.holder)) {
      const message = `Session ${id} is in use by process ${Number.parseInt(row.holder)}. Wait for it, or start another.`
      return yield* new SessionError({ reason: "owned", message })
    }
    yield* query("UPDATE sessions SET holder = ?, epoch = epoch + 1 WHERE id = ?", [presence.self, id])
    const events = yield* bodies<JournalEvent>(query, allEvents, id)
    const [last] = yield* bodies<Receipt>(query, `${allReceipts} DESC LIMIT 1`, id)
    const letters = yield* bodies<Letter>(query, unreadLetters, id)
    return { header: summaryOf(row), epoch: row.epoch + 1, events, letters, last }
  })

  const release = (id: string, epoch: number) =>
    Effect.ignore(
      store.write((query) => query("UPDATE sessions SET holder = NULL WHERE id = ? AND epoch = ?", [id, epoch]), {
        sync: false,
      }),
    )

  return Journal.of({
    open: (wanted) =>
      Effect.uninterruptible(
        Effect.gen(function* () {
          const { id } = wanted
          const { header, epoch, events, letters, last } = yield* store.write((query) => claim(wanted, query), {
            sync: false,
          })
          yield* Effect.addFinalizer(() => release(id, epoch))
          const log = makeSessionLog(store, { id, epoch, seq: events.length }, extendChain(id, last, signer, now), now)
          return { header, events, letters, log }
        }),
      ),
    find: (id) => Effect.map(store.read<SessionRow>(oneSession, [id]), ([row]) => row && summaryOf(row)),
    list: ({ owner, limit }) =>
      store
        .read<SessionRow>(
          `SELECT * FROM sessions WHERE kind = 'conversation' AND owner = COALESCE(?, owner)
           ORDER BY updated_at DESC, id DESC LIMIT ?`,
          [owner ?? null, limit],
        )
        .pipe(Effect.map((rows) => rows.map(summaryOf))),
    events: (id) => bodies(store.read, allEvents, id),
    post: (id, letter) =>
      store
        .write((query) =>
          query(
            `INSERT INTO letters VALUES (
               ?, ?, (SELECT COALESCE(MAX(seq), 0) + 1 FROM letters WHERE session = ? AND body IS NOT NULL), ?
             ) ON CONFLICT DO NOTHING RETURNING key`,
            [id, letter.key, id, JSON.stringify(letter)],
          ),
        )
        .pipe(Effect.map((added) => added.length > 0)),
    letters: (id) => bodies(store.read, unreadLetters, id),
    unread: () => store.read("SELECT session, key FROM letters WHERE body IS NOT NULL"),
    receipts: (id) => bodies(store.read, allReceipts, id),
  })
})

export const layer: Layer.Layer<Journal, never, Database | Presence | Signer> = Layer.effect(Journal, make)
