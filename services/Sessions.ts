import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { SessionError } from "./Journal.ts"
import type { Principal } from "./Principal.ts"
import type { StoreError } from "./StoreError.ts"

export interface Notice {
  readonly session: string
  /** Names what happened, such as `job:ID`. A session takes one notice for each key, however often it is sent. */
  readonly key: string
  readonly text: string
  /** Must be able to continue the session. A turn that the notice starts has these rights. */
  readonly principal: Principal
  /** Starts a turn if none is running. Otherwise the notice waits for the next one. */
  readonly wake: boolean
}

/** Conversations, seen from outside. Each method works from any process that shares the home. */
export class Sessions extends Context.Tag("chela/Sessions")<
  Sessions,
  {
    /** Returns once the notice is on disk, and waits for no turn. False when the key had been used. */
    readonly notify: (notice: Notice) => Effect.Effect<boolean, SessionError | StoreError>
    /** Starts the turns that a stopped process left owing. For a host that stays up. */
    readonly recover: () => Effect.Effect<void, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
