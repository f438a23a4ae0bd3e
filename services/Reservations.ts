import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"

export interface Amount {
  readonly tokens: number
  readonly usd: number
}

export interface Reservation {
  /** What earlier ones of live runtimes still hold: in the whole home, or of the same account. */
  readonly ahead: (among: "home" | "account") => Effect.Effect<Amount, StoreError>
  /** Only once the real charge is committed, so that a request is always counted as one or the other. */
  readonly release: Effect.Effect<void>
}

/** What the requests to models that are under way may yet cost, in every process that shares the home. */
export class Reservations extends Context.Tag("chela/Reservations")<
  Reservations,
  { readonly add: (account: string, amount: Amount) => Effect.Effect<Reservation, StoreError> }
>() {
  static readonly serviceKind = "host"
}
