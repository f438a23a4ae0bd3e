import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { StoreError } from "../../services/StoreError.ts"
import type { Database, Query, Store } from "../stores/Database.ts"
import { formatsTable, migrated } from "../stores/migrate.ts"

/** A database that needs no scope and touches no disk, so that a mock can run a store's real SQL. */
export const throwawayDatabase = (): Database["Type"] => {
  const connection = new Sqlite(":memory:").exec(formatsTable)
  const alone = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const query: Query = <Row>(sql: string, params: ReadonlyArray<unknown> = []) =>
    Effect.try({
      try: () => {
        const statement = connection.prepare<Array<unknown>, Row>(sql)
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
