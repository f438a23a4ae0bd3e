import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { StoreError } from "../../services/StoreError.ts"
import { Database } from "../stores/Database.ts"
import { makeGroupCommit } from "../stores/groupCommit.ts"
import { migrated } from "../stores/migrate.ts"
import { Presence } from "../stores/Presence.ts"
import { Lease, makeLease } from "./Lease.ts"
import { asStoreError, makePool, readFrom, type Settings } from "./pool.ts"
import { makeWriter } from "./writer.ts"

/** The stores on PostgreSQL. A runtime is present for as long as it keeps its lease, and writes only then. */
export const layer = (settings: Settings): Layer.Layer<Database | Presence | Lease, StoreError> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const pool = yield* makePool(settings)
      // On connections of its own, so that slow reads cannot cost the lease.
      const lease = yield* Effect.mapError(makeLease(yield* makePool(settings), settings.leaseMs), asStoreError)
      const { enqueue } = yield* makeGroupCommit(yield* makeWriter(pool, lease))
      const base = { enqueue, read: readFrom(pool) }
      return Context.make(Database, { store: (name, migrations) => migrated(base, name, migrations) }).pipe(
        Context.add(Presence, { self: lease.self, isAlive: lease.isAlive }),
        Context.add(Lease, lease),
      )
    }),
  )
