import * as Effect from "effect/Effect"
import type { JournalEvent, SessionLog } from "../../services/Journal.ts"
import { StoreError } from "../../services/StoreError.ts"
import { makeConsequences, type Statement } from "./consequences.ts"
import type { Query, Store } from "./Database.ts"

export interface Claim {
  readonly id: string
  readonly epoch: number
  /** Of the last event stored. */
  readonly seq: number
}

type Row = readonly [session: string, seq: number, body: string]

interface Batch {
  readonly afterSeq: number
  readonly events: Array<Row>
  readonly receipts: Array<Row>
  /** What the events change outside the journal, in the same commit. */
  readonly consequences: Array<Statement>
  /** When a turn ended, if one did. */
  endedAt: number | undefined
}

const write = Effect.fnUntraced(function* ({ id, epoch }: Claim, batch: Batch, query: Query) {
  const [state] = yield* query<{ epoch: number; seq: number | null }>(
    "SELECT epoch, (SELECT MAX(seq) FROM events WHERE session = sessions.id) AS seq FROM sessions WHERE id = ?",
    [id],
  )
  if (state?.epoch !== epoch) return yield* new StoreError({ message: `Session ${id} has passed to another process.` })
  if ((state.seq ?? 0) !== batch.afterSeq) {
    return yield* new StoreError({
      message: `An earlier write to session ${id} failed. Check the disk, then resume it.`,
    })
  }
  for (const row of batch.events) yield* query("INSERT INTO events VALUES (?, ?, ?)", row)
  for (const row of batch.receipts) yield* query("INSERT INTO receipts VALUES (?, ?, ?)", row)
  if (batch.receipts.length > 0) yield* query("INSERT INTO unsealed VALUES (?) ON CONFLICT DO NOTHING", [id])
  for (const [sql, params] of batch.consequences) yield* query(sql, params)
  if (batch.endedAt !== undefined) yield* query("UPDATE sessions SET updated_at = ? WHERE id = ?", [batch.endedAt, id])
})

/** Buffers what is added until the store's next commit. After one failed write, all later ones fail: no gaps. */
export const makeSessionLog = (
  store: Store,
  claim: Claim,
  chain: SessionLog["sign"],
  now: () => number,
): SessionLog => {
  const { id } = claim
  let { seq } = claim
  const follow = makeConsequences(id, now)
  let open: Batch | undefined
  let written: Effect.Effect<void, StoreError> = Effect.void

  const start = (sync: boolean) => {
    const batch: Batch = { afterSeq: seq, events: [], receipts: [], consequences: [], endedAt: undefined }
    const transaction = (query: Query) => {
      if (open === batch) open = undefined
      return write(claim, batch, query)
    }
    written = store.enqueue(transaction, sync, id)
    return (open = batch)
  }

  const add = (batch: Batch, event: JournalEvent, isSynced: boolean) => {
    const body = JSON.stringify(event)
    batch.events.push([id, ++seq, body])
    follow(event, seq, isSynced, batch.consequences)
    if (event.type === "ended") batch.endedAt = now()
  }

  return {
    id,
    append: (event) => add(open ?? start(false), event, false),
    sign: (facts, output) => {
      const receipt = chain(facts, output)
      const batch = open ?? start(false)
      batch.receipts.push([id, receipt.index, JSON.stringify(receipt)])
      return receipt
    },
    flush: Effect.suspend(() => written),
    commit: (event) =>
      Effect.suspend(() => {
        add(start(true), event, true)
        return written
      }),
  }
}
