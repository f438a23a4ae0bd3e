import type { RunnerAddress } from "@effect/cluster/RunnerAddress"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { StoreError } from "../../services/StoreError.ts"
import { Database } from "../stores/Database.ts"
import { makeGroupCommit } from "../stores/groupCommit.ts"
import { migrated } from "../stores/migrate.ts"
import { Presence } from "../stores/Presence.ts"
import { join, Membership } from "./Membership.ts"
import { makePool, readFrom, type Settings } from "./pool.ts"
import { makeWriter } from "./writer.ts"

/** The stores on PostgreSQL, for a node at an address or for any other process. */
export const layer = (
  settings: Settings,
  node?: RunnerAddress,
): Layer.Layer<Database | Presence | Membership, StoreError> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const pool = yield* makePool(settings)
      const membership = yield* join(pool, settings, node)
      const { enqueue } = yield* makeGroupCommit(yield* makeWriter(pool, membership))
      const base = { enqueue, read: readFrom(pool) }
      return Context.make(Database, { store: (name, migrations) => migrated(base, name, migrations) }).pipe(
        Context.add(Presence, membership.presence),
        Context.add(Membership, membership),
      )
    }),
  )
