import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { Receipt } from "./Receipt.ts"
import type { StoreError } from "./StoreError.ts"

/** A receipt must fit all that is given. */
export type ReceiptFilter = {
  readonly [K in "session" | "tool" | "owner" | "audience" | "outcome"]?: Receipt[K] | undefined
} & {
  /** From this time on, in milliseconds. */
  readonly since?: number | undefined
  /** Before this time. */
  readonly until?: number | undefined
  /** Part of the tool's name, the input or the authority, in any case. */
  readonly text?: string | undefined
}

export interface Verification {
  readonly ok: boolean
  readonly receipts: number
  readonly sessions: number
  readonly seals: number
  /** Receipts that no seal covers yet, so that their removal would not show. */
  readonly unsealed: number
  /** The first 100. */
  readonly problems: ReadonlyArray<string>
}

/** The receipts of every owner. A tool that uses it must confine itself to its caller's. */
export class Audit extends Context.Tag("chela/Audit")<
  Audit,
  {
    readonly verify: () => Effect.Effect<Verification, StoreError>
    /** The latest first. */
    readonly search: (filter: ReceiptFilter, limit: number) => Effect.Effect<ReadonlyArray<Receipt>, StoreError>
    /** Session by session, each in the order of its chain, in constant memory. */
    readonly receipts: (filter: ReceiptFilter) => Effect.Effect<Stream.Stream<Receipt, StoreError>>
    /** As PEM. It checks every signature. */
    readonly publicKey: () => Effect.Effect<string>
  }
>() {
  static readonly serviceKind = "host"
}
