import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type KeyObject, verify as verifySignature } from "node:crypto"
import { promisify } from "node:util"
import type { Verification } from "../../services/Audit.ts"
import type { Receipt } from "../../services/Receipt.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { hashOf } from "./chain.ts"
import { type Head, parsed, type Seal, sealHash } from "./seal.ts"

/** A link as it is stored. The root chain's `session` is empty. */
export interface Row {
  readonly session: string
  readonly seq: number
  readonly body: string
}

export interface Ledger {
  readonly key: KeyObject
  /** Undefined where none is kept. */
  readonly head: Effect.Effect<Head | "missing" | "forged" | undefined, StoreError>
  readonly seals: Stream.Stream<Row, StoreError>
  /** Ordered by session and `seq`. */
  readonly receipts: (session?: string) => Stream.Stream<Row, StoreError>
}

type Link = Pick<Seal, "index" | "previous" | "hash" | "signature"> & { readonly session?: string }

const maxProblems = 100
/** On the thread pool, since signatures are nearly all of the work. */
const isSignedBy = promisify(verifySignature)

const span = (from: number, to: number) => (from === to ? `${from} is` : `${from} to ${to} are`)

export const verify = Effect.fnUntraced(function* (ledger: Ledger): Effect.fn.Return<Verification, StoreError> {
  const problems: Array<string> = []
  const report = (problem: string) => {
    if (problems.length < maxProblems) problems.push(problem)
  }

  /** Checks each chain, hands on its sound links, and gives where each one ends. */
  const walk = Effect.fnUntraced(function* <A extends Link>(
    rows: Stream.Stream<Row, StoreError>,
    hashOfLink: (link: A) => string,
    name: (session: string) => string,
    onSound: (link: A) => void,
  ) {
    const ends = new Map<string, { readonly seq: number; readonly hash: string | undefined }>()
    let count = 0
    const sound = async ({ body }: Row) => {
      const link = parsed<A>(body)
      if (typeof link?.signature !== "string" || hashOfLink(link) !== link.hash) return "was edited"
      const signature = Buffer.from(link.signature, "base64url")
      const isSigned = await isSignedBy(null, Buffer.from(link.hash), ledger.key, signature)
      return isSigned ? link : "was not signed with this home's key"
    }
    const check = async (page: ReadonlyArray<Row>) => {
      for (const { session, seq, link } of await Promise.all(
        page.map(async (row) => ({ ...row, link: await sound(row) })),
      )) {
        const last = ends.get(session) ?? { seq: 0, hash: "" }
        const isInPlace = typeof link !== "string" && link.index === seq && (link.session ?? "") === session
        if (seq > last.seq + 1) report(`${name(session)} ${span(last.seq + 1, seq - 1)} missing.`)
        if (!isInPlace) report(`${name(session)} ${seq} ${typeof link === "string" ? link : "is out of order"}.`)
        else if (seq === last.seq + 1 && last.hash !== undefined && link.previous !== last.hash) {
          report(`${name(session)} ${seq} does not follow the one before it.`)
        }
        if (isInPlace) onSound(link)
        ends.set(session, { seq, hash: isInPlace ? link.hash : undefined })
        count++
      }
    }
    yield* Stream.runForEachChunk(rows, (page) => Effect.promise(() => check(Chunk.toReadonlyArray(page))))
    return { ends, count }
  })

  // Each of the three only grows and covers the next, so in this order a writer meanwhile is no fault.
  const head = yield* ledger.head
  const sealed = new Map<string, string>()
  const sealedUpTo = new Map<string, number>()
  const seals = yield* walk<Seal>(
    ledger.seals,
    sealHash,
    () => "Root chain: seal",
    (seal) => {
      if (seal.adrift) report(`Root chain: the head was missing or forged before seal ${seal.index}.`)
      if (typeof head === "object" && head.index === seal.index && head.hash !== seal.hash) {
        report(`Root chain: seal ${seal.index} is not the one that the head names.`)
      }
      for (const [session, index, hash] of seal.heads) {
        const place = `${index} ${session}`
        // Two seals that differ on one place cannot both be right.
        sealed.set(place, (sealed.get(place) ?? hash) === hash ? hash : "")
        sealedUpTo.set(session, Math.max(index, sealedUpTo.get(session) ?? 0))
      }
    },
  )
  const lastSeal = seals.ends.get("")?.seq ?? 0
  if (head === "forged") report("The head file was edited, or not signed with this home's key.")
  if (head === "missing" && lastSeal > 0 && (yield* ledger.head) === "missing") report("The head file is missing.")
  if (typeof head === "object" && head.index > lastSeal) {
    report(
      `Root chain: seal ${span(lastSeal + 1, head.index)} missing: the database was cut short, or is an older copy.`,
    )
  }

  let unsealed = 0
  const name = (session: string) => `Session ${session}: receipt`
  const receipts = yield* walk<Receipt>(ledger.receipts(), hashOf, name, ({ session, index, hash }) => {
    if ((sealed.get(`${index} ${session}`) ?? hash) !== hash)
      report(`${name(session)} ${index} is not the one that was sealed.`)
    if (index > (sealedUpTo.get(session) ?? 0)) unsealed++
  })
  for (const [session, upTo] of sealedUpTo) {
    const last = receipts.ends.get(session)?.seq ?? 0
    if (last < upTo) report(`${name(session)} ${span(last + 1, upTo)} missing.`)
  }
  const ok = problems.length === 0
  return { ok, receipts: receipts.count, sessions: receipts.ends.size, seals: seals.count, unsealed, problems }
})
