import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type pg from "pg"
import { StoreError } from "../../services/StoreError.ts"
import type { Query, Sql } from "../stores/Database.ts"
import type { Driver } from "../stores/groupCommit.ts"
import { formatsTable } from "../stores/migrate.ts"
import { lockAll, locksFor } from "./locks.ts"
import type { Membership } from "./Membership.ts"
import { makePipeline, sideBySide } from "./pipeline.ts"
import { asStoreError, attempt, outlastOutage, PostgresError, rowsOf } from "./pool.ts"
import { statementOf } from "./statements.ts"

const fenced = new StoreError({
  message: "This process was out of touch with the database for too long, and its work has passed to others.",
})

const connectionLost = new PostgresError({ message: "The connection was lost", isOutage: true })

/** Format 0.1.0 kept its processes in `runtimes`. With that gone, none of them can write. */
const setUp = `${lockAll}; ${statementOf(formatsTable).text}; DROP TABLE IF EXISTS runtimes;
  CREATE TABLE IF NOT EXISTS commit_counts (runner BIGINT PRIMARY KEY, commits BIGINT NOT NULL);
  DELETE FROM commit_counts WHERE runner NOT IN (SELECT machine_id FROM cluster_runners)`

/** One connection for all writes. Each transaction counts itself, and keeps the runner's row from being dropped. */
export const makeWriter = Effect.fnUntraced(function* (pool: pg.Pool, { machineId, lost }: Membership["Type"]) {
  yield* Effect.mapError(
    attempt(() => pool.query(`${setUp}; INSERT INTO commit_counts VALUES (${machineId}, 0)`)),
    asStoreError,
  )
  let client: pg.PoolClient | undefined
  let commits = 0
  let wasDropped = false
  const hangUp = () => {
    client?.release(true)
    client = undefined
  }
  yield* Effect.addFinalizer(() => Effect.sync(hangUp))

  const using = <A>(use: (connected: pg.PoolClient) => Effect.Effect<A, PostgresError>) =>
    Effect.suspend(() =>
      client ? Effect.tapError(use(client), ({ isOutage }) => Effect.sync(() => isOutage && hangUp())) : connectionLost,
    )
  const connect = Effect.suspend(() =>
    client
      ? Effect.void
      : Effect.map(
          attempt(() => pool.connect()),
          (made) => void (client = made),
        ),
  )

  /** Runs statements on a new connection if need be, and gives the first row that has `commits`. */
  const afresh = (statements: string) =>
    Effect.andThen(
      connect,
      using((connected) => attempt(() => connected.query<{ commits?: number }>(statements))),
    ).pipe(
      (once) => outlastOutage(pool, once),
      Effect.map((results) => [results].flat().find(({ rows }) => rows[0]?.commits !== undefined)?.rows[0]?.commits),
    )
  const count = `UPDATE commit_counts SET commits = commits + 1
    WHERE runner = (SELECT machine_id FROM cluster_runners WHERE machine_id = ${machineId} FOR KEY SHARE) RETURNING commits`

  const dropping = (error: PostgresError) => {
    if (error.isOutage) wasDropped = true
    return asStoreError(error)
  }

  /** A commit whose answer was lost may have held. If even that cannot be learnt, the runtime must start anew. */
  const inquire = (error: PostgresError) =>
    Effect.matchEffect(afresh(`SELECT commits FROM commit_counts WHERE runner = ${machineId} FOR UPDATE`), {
      onSuccess: (stored) => (stored === commits ? Effect.void : dropping(error)),
      onFailure: () => Effect.andThen(Deferred.succeed(lost, undefined), asStoreError(error)),
    })

  return {
    query: <Row>(sql: Sql, params?: ReadonlyArray<unknown>) =>
      Effect.mapError(
        using((connected) => rowsOf<Row>(connected, sql, params)),
        dropping,
      ),
    // Every commit is synced: after a crash of the server, one that was not could hand out an epoch twice.
    begin: Effect.fnUntraced(function* (_, writes) {
      wasDropped = false
      const opening = `BEGIN ISOLATION LEVEL READ COMMITTED; ${locksFor(writes)}; ${count}`
      const stored = yield* Effect.mapError(afresh(opening), asStoreError)
      commits = stored ?? (yield* Effect.andThen(Deferred.succeed(lost, undefined), fenced))
    }),
    runAll: (writes, run) =>
      Effect.suspend(() => {
        const pipeline = client && makePipeline(client)
        if (!pipeline) return dropping(connectionLost)
        const query: Query = (sql, params) =>
          Effect.mapError(
            using(() => pipeline.query(sql, params)),
            dropping,
          )
        // A failure that was not waited for comes first, since it caused any other.
        return Effect.flatMap(Effect.exit(sideBySide(writes, (write) => run(write, query))), (exit) =>
          Effect.andThen(
            Effect.mapError(
              using(() => pipeline.heard),
              dropping,
            ),
            exit,
          ),
        )
      }),
    end: using((connected) => attempt(() => connected.query("COMMIT"))).pipe(
      Effect.catchAll((error) => (error.isOutage ? inquire(error) : asStoreError(error))),
    ),
    wasDropped: () => wasDropped,
  } satisfies Driver
})
