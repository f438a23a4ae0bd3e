import * as Clock from "effect/Clock"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import pg from "pg"
import { StoreError } from "../../services/StoreError.ts"
import type { Query, Sql } from "../stores/Database.ts"
import { statementOf, types } from "./statements.ts"

export interface Settings {
  readonly url: Redacted.Redacted
  /** A runtime that is silent for this long is taken for dead. */
  readonly leaseMs: number
}

export class PostgresError extends Data.TaggedError("PostgresError")<{
  readonly message: string
  /** The connection failed, and not the statement. */
  readonly isOutage: boolean
}> {}

/** As long as SQLite is given to free its lock. */
const outageMs = 15_000

export const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, PostgresError> =>
  Effect.tryPromise({
    try: action,
    catch: (cause) =>
      new PostgresError({
        message: (cause instanceof Error && cause.message) || String(cause),
        isOutage: !(cause instanceof pg.DatabaseError) || /^(08|57P|25P03|53300)/.test(cause.code ?? ""),
      }),
  })

export const outlastOutage = <A>(pool: pg.Pool, effect: Effect.Effect<A, PostgresError>) => {
  const mayPass = ({ isOutage }: PostgresError) => isOutage && !pool.ending
  return Effect.catchIf(effect, mayPass, () =>
    effect.pipe(
      Effect.retry({ while: mayPass, schedule: Schedule.upTo(Schedule.spaced(200), outageMs) }),
      Effect.withClock(Clock.make()),
    ),
  )
}

export const asStoreError = ({ message }: Pick<PostgresError, "message">): StoreError =>
  new StoreError({ message: `The PostgreSQL database failed: ${message}.` })

export const rowsOf = <Row>(from: pg.Pool | pg.PoolClient, sql: Sql, params?: ReadonlyArray<unknown>) =>
  Effect.map(
    attempt(() => from.query<Row & pg.QueryResultRow>(statementOf(sql, params))),
    ({ rows }): ReadonlyArray<Row> => rows,
  )

export const readFrom =
  (pool: pg.Pool): Query =>
  <Row>(sql: Sql, params?: ReadonlyArray<unknown>) =>
    Effect.mapError(outlastOutage(pool, rowsOf<Row>(pool, sql, params)), asStoreError)

/** The library keeps times without their zone, and a change of the clocks must not move them. */
export const inUtc = "SET TIME ZONE 'UTC'"

export const makePool = ({ url, leaseMs }: Settings, options: pg.PoolConfig = { types, max: 6, pipeline: true }) =>
  Effect.acquireRelease(
    Effect.sync(() =>
      new pg.Pool({
        connectionString: Redacted.value(url),
        application_name: "chela",
        keepAlive: true,
        connectionTimeoutMillis: outageMs,
        // A process that is paused in a transaction must not keep the others from writing.
        idle_in_transaction_session_timeout: Math.ceil(leaseMs / 2),
        onConnect: (client) => client.query(inUtc),
        ...options,
      })
        // A connection that breaks also fails its next statement, which is where that is dealt with.
        .on("error", () => {})
        .on("connect", (client) => client.on("error", () => {})),
    ),
    (pool) => Effect.sync(() => void pool.end()),
  )
