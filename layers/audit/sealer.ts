import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Runtime from "effect/Runtime"
import { mkdirSync } from "node:fs"
import { dirname } from "node:path"
import type { Receipt } from "../../services/Receipt.ts"
import { StoreError } from "../../services/StoreError.ts"
import { exclusively } from "../fileLock.ts"
import { Home } from "../Home.ts"
import { replaceFile } from "../replaceFile.ts"
import { Database, type Query, type Store } from "../stores/Database.ts"
import { journalTables } from "../stores/journalTables.ts"
import { type Head, headOf, headPath, parsed, readHead, type Seal, sealHash } from "./seal.ts"
import { Signer } from "./Signer.ts"

const sealEveryMs = 2000
const genesis = { index: 0, hash: "" }

const lastSeal = (query: Query) =>
  Effect.map(query<{ seq: number; body: string }>("SELECT seq, body FROM seals ORDER BY seq DESC LIMIT 1"), ([row]) =>
    row ? { index: row.seq, hash: parsed<Seal>(row.body)?.hash ?? "" } : genesis,
  )

const takeHeads = Effect.fnUntraced(function* (query: Query) {
  const heads: Array<Seal["heads"][number]> = []
  for (const { session } of yield* query<{ session: string }>("DELETE FROM unsealed RETURNING session")) {
    const [row] = yield* query<{ seq: number; body: string }>(
      "SELECT seq, body FROM receipts WHERE session = ? ORDER BY seq DESC LIMIT 1",
      [session],
    )
    // A session is listed only when it gains a receipt, so one with none has lost them.
    heads.push([session, row?.seq ?? 1, (row && parsed<Receipt>(row.body)?.hash) ?? ""])
  }
  return heads
})

const sealOnce = (store: Store, signer: Signer["Type"], home: string) => {
  const path = headPath(home)
  const onDisk = <A>(action: () => A) =>
    Effect.try({ try: action, catch: (cause) => new StoreError({ message: `${path}: ${String(cause)}` }) })
  const currentHead = () => readHead(home, signer.publicKey())
  const advanceHead = (to: Pick<Head, "index" | "hash">) =>
    onDisk(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      exclusively(`${path}.lock`, () => {
        const head = currentHead()
        if (typeof head === "string" || head.index < to.index) replaceFile(path, JSON.stringify(headOf(to, signer)))
      })
    })

  return Effect.gen(function* () {
    if ((yield* store.read("SELECT 1 FROM unsealed LIMIT 1")).length === 0) return
    // A head is written before the first seal and read after the last, so seals without one are never a race.
    const hasSeals = (yield* lastSeal(store.read)).index > 0
    if (!hasSeals && (yield* onDisk(currentHead)) === "missing") yield* advanceHead(genesis)
    const head = yield* onDisk(currentHead)
    const at = yield* Clock.currentTimeMillis
    const seal = yield* store.write(
      Effect.fnUntraced(function* (query) {
        const heads = yield* takeHeads(query)
        if (heads.length === 0) return undefined
        const stored = yield* lastSeal(query)
        const adrift = typeof head === "string"
        // Going on from the head keeps the gap in a chain that was cut, where going on from the cut would mend it.
        const last = !adrift && head.index >= stored.index ? head : stored
        const unsigned = { index: last.index + 1, at, heads, adrift, previous: last.hash }
        const hash = sealHash(unsigned)
        const signed: Seal = { ...unsigned, hash, signature: signer.sign(hash) }
        yield* query("INSERT INTO seals VALUES (?, ?)", [signed.index, JSON.stringify(signed)])
        return signed
      }),
    )
    if (seal) yield* advanceHead(seal)
  })
}

/** Seals new receipts now and then, and once more at the end. It also seals those that a killed process left. */
export const layer: Layer.Layer<never, never, Database | Signer | Home> = Layer.scopedDiscard(
  Effect.gen(function* () {
    const { directory } = yield* Home
    if (directory === undefined) return
    let lastWarning = ""
    const seal = sealOnce((yield* Database).store("journal", journalTables), yield* Signer, directory).pipe(
      Effect.catchAll(({ message }) =>
        message === lastWarning
          ? Effect.void
          : Effect.logWarning(`Receipts are not sealed. ${(lastWarning = message)}`),
      ),
      (yield* Effect.makeSemaphore(1)).withPermits(1),
    )
    const fork = Runtime.runFork(yield* Effect.runtime())
    const timer = setInterval(() => fork(seal), sealEveryMs).unref()
    yield* Effect.addFinalizer(() =>
      Effect.suspend(() => {
        clearInterval(timer)
        return seal
      }),
    )
  }),
)
