import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Audit, type ReceiptFilter } from "../../services/Audit.ts"
import type { Receipt } from "../../services/Receipt.ts"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import { Database } from "../stores/Database.ts"
import { journalTables } from "../stores/journalTables.ts"
import { parsed, readHead } from "./seal.ts"
import { Signer } from "./Signer.ts"
import { type Ledger, type Row, verify } from "./verify.ts"

const pageRows = 1000
const exactFields = ["tool", "owner", "audience", "outcome"] as const

const fits = (filter: ReceiptFilter) => {
  const { since = -Infinity, until = Infinity } = filter
  const text = filter.text?.toLowerCase()
  return (receipt: Receipt) =>
    exactFields.every((field) => (filter[field] ?? receipt[field]) === receipt[field]) &&
    receipt.at >= since &&
    receipt.at < until &&
    (!text || `${receipt.tool} ${receipt.input} ${receipt.authority}`.toLowerCase().includes(text))
}

const receiptsIn = (rows: Chunk.Chunk<Row>, wanted: (receipt: Receipt) => boolean) =>
  Effect.suspend(() => {
    const found: Array<Receipt> = []
    for (const { session, seq, body } of rows) {
      const receipt = parsed<Receipt>(body)
      if (!receipt)
        return new StoreError({ message: `Receipt ${seq} of session ${session} is damaged. Run: chela audit verify` })
      if (wanted(receipt)) found.push(receipt)
    }
    return Effect.succeed(Chunk.unsafeFromArray(found))
  })

const latestFirst = (a: Receipt, b: Receipt) => b.at - a.at || b.index - a.index

export const make = (ledger: Ledger): Audit["Type"] => {
  const receipts = (filter: ReceiptFilter) =>
    Stream.mapChunksEffect(ledger.receipts(filter.session), (rows) => receiptsIn(rows, fits(filter)))
  const none: ReadonlyArray<Receipt> = []
  return {
    verify: () => verify(ledger),
    receipts: (filter) => Effect.succeed(receipts(filter)),
    search: (filter, limit) =>
      Stream.runFold(Stream.chunks(receipts(filter)), none, (kept, page) =>
        [...kept, ...page].sort(latestFirst).slice(0, limit),
      ),
    publicKey: () => Effect.succeed(String(ledger.key.export({ type: "spki", format: "pem" }))),
  }
}

const paged = (after: (last: Row | undefined) => Effect.Effect<ReadonlyArray<Row>, StoreError>) =>
  Stream.paginateChunkEffect(undefined, (last: Row | undefined) =>
    Effect.map(after(last), (rows) => [Chunk.unsafeFromArray(rows), Option.fromNullable(rows[pageRows - 1])] as const),
  )

export const layer: Layer.Layer<Audit, never, Database | Signer | Home> = Layer.effect(
  Audit,
  Effect.gen(function* () {
    const { read } = (yield* Database).store("journal", journalTables)
    const { directory } = yield* Home
    const key = (yield* Signer).publicKey()
    const first = Number.MIN_SAFE_INTEGER
    return make({
      key,
      head: Effect.try({
        try: () => (directory === undefined ? undefined : readHead(directory, key)),
        catch: (cause) => new StoreError({ message: `The audit head cannot be read: ${String(cause)}` }),
      }),
      seals: paged((last) =>
        read<Row>(`SELECT '' AS session, seq, body FROM seals WHERE seq > ? ORDER BY seq LIMIT ${pageRows}`, [
          last?.seq ?? first,
        ]),
      ),
      receipts: (session) =>
        paged((last) =>
          read<Row>(
            `SELECT session, seq, body FROM receipts
             WHERE ${session === undefined ? "(session, seq) > (?, ?)" : "session = ? AND seq > ?"}
             ORDER BY session, seq LIMIT ${pageRows}`,
            [session ?? last?.session ?? "", last?.seq ?? first],
          ),
        ),
    })
  }),
)
