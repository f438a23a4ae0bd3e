import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { StoreError } from "../../services/StoreError.ts"
import { callersPlaneName } from "../search/planes.ts"
import type { Database, Query, Sql, Store } from "../stores/Database.ts"
import { formatsTable, migrated } from "../stores/migrate.ts"

/** A database that needs no scope and touches no disk, so that a mock can run a store's real SQL. */
export const throwawayDatabase = (): Database["Type"] => {
  const connection = new Sqlite(":memory:").exec(formatsTable)
  const alone = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const query: Query = <Row>(sql: Sql, params: ReadonlyArray<unknown> = []) =>
    Effect.try({
      try: () => {
        const statement = connection.prepare<Array<unknown>, Row>(typeof sql === "string" ? sql : sql.sqlite)
        if (statement.reader) return statement.all(...params)
        statement.run(...params)
        return []
      },
      catch: (cause) => new StoreError({ message: String(cause) }),
    })
  const read: Query = (sql, params) => alone(query(sql, params))
  const enqueue: Store["enqueue"] = (transaction) =>
    alone(
      Effect.acquireUseRelease(
        query("BEGIN"),
        () => transaction(query),
        (_, exit) => Effect.orDie(query(Exit.isSuccess(exit) ? "COMMIT" : "ROLLBACK")),
      ),
    )
  return { store: (name, migrations) => migrated({ read, enqueue }, name, migrations) }
}

/** Wraps methods so that `seed` runs once in each caller's plane, before the first of them. */
export const seedingEachPlane = <SeedError>(seed: Effect.Effect<unknown, SeedError>) => {
  const seeded = new Set<string>()
  const ready = Effect.flatMap(callersPlaneName, (name) =>
    seeded.has(name) ? Effect.void : Effect.tap(seed, () => seeded.add(name)),
  ).pipe(Effect.unsafeMakeSemaphore(1).withPermits(1))
  return <Args extends Array<unknown>, A, E>(method: (...args: Args) => Effect.Effect<A, E>) =>
    (...args: Args) =>
      Effect.andThen(ready, () => method(...args))
}
