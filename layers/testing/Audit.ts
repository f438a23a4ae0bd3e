import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Audit } from "../../services/Audit.ts"
import type { ReceiptFacts } from "../../services/Receipt.ts"
import { make } from "../audit/Audit.ts"
import { extendChain } from "../audit/chain.ts"
import * as Signer from "../audit/Signer.ts"
import { mock } from "./mock.ts"

export type SeededCall = Partial<ReceiptFacts> & { readonly tool: string; readonly at?: number }

const usual = {
  callId: "call",
  origin: "model",
  owner: "local",
  audience: "personal",
  authority: "default",
  outcome: "succeeded",
  input: "{}",
} as const

/** The calls of each session, by its id. They are really chained and signed, and never sealed. */
export const mockAudit = (seed: Readonly<Record<string, ReadonlyArray<SeededCall>>> = {}) => {
  const signer = Signer.make(undefined)
  const rows = Object.keys(seed)
    .toSorted()
    .flatMap((session) => {
      const sign = extendChain(session, undefined, signer, () => 0)
      return (seed[session] ?? []).map((call, index) => ({
        session,
        seq: index + 1,
        body: JSON.stringify(sign({ ...usual, ...call }, "")),
      }))
    })
  return mock(
    Audit,
    make({
      key: signer.publicKey(),
      head: Effect.succeed(undefined),
      seals: Stream.empty,
      receipts: (id) => Stream.fromIterable(rows.filter(({ session }) => session === (id ?? session))),
    }),
  )
}
