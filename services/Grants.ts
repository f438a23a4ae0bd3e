import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { GrantScope } from "./Approvals.ts"
import type { Principal } from "./Principal.ts"
import type { StoreError } from "./StoreError.ts"

export const grantKinds = ["command", "tool", "read", "write"] as const
export type GrantKind = (typeof grantKinds)[number]

export type Grantee = Pick<Principal, "owner" | "audience">

export interface NewGrant extends Grantee {
  readonly kind: GrantKind
  /** A command, which ends in ` *` to cover any further arguments; a tool's name; or a real path and all below it. */
  readonly subject: string
  readonly scope: Exclude<GrantScope, "once">
  /** The conversation's id, the folder, or the repository's git folder. Empty for `anywhere`. */
  readonly place: string
}

export interface Grant extends NewGrant {
  readonly id: string
  readonly createdAt: number
}

/** Standing approvals. A change applies at once in every process. */
export class Grants extends Context.Tag("chela/Grants")<
  Grants,
  {
    /** Adding one that exists gives the existing one. */
    readonly add: (grant: NewGrant) => Effect.Effect<Grant, StoreError>
    readonly list: () => Effect.Effect<ReadonlyArray<Grant>, StoreError>
    /** Those of one kind, on any of the subjects if given, in any scope. */
    readonly find: (
      grantee: Grantee,
      kind: GrantKind,
      subjects?: ReadonlyArray<string>,
    ) => Effect.Effect<ReadonlyArray<Grant>, StoreError>
    /** Whether there was one. */
    readonly revoke: (id: string) => Effect.Effect<boolean, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}
