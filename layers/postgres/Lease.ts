import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type pg from "pg"
import { formatsTable } from "../stores/migrate.ts"
import { statementOf } from "./statements.ts"
import { attempt, rowsOf } from "./pool.ts"
import { lockAll } from "./locks.ts"

/** This runtime's place among those that share a PostgreSQL database. */
export class Lease extends Context.Tag("chela/Lease")<
  Lease,
  {
    readonly serial: number
    readonly self: string
    readonly isAlive: (runtime: string) => boolean
    /** Opens once the others have taken this runtime for dead. That is final: it can write nothing more. */
    readonly lost: Effect.Latch
    /** Opens when another runtime has gone. Its reader closes it. */
    readonly departure: Effect.Latch
  }
>() {}

const beatMs = 500

const setUp = [
  lockAll,
  statementOf(formatsTable).text,
  `CREATE TABLE IF NOT EXISTS runtimes (
    serial BIGSERIAL PRIMARY KEY, alive BOOLEAN NOT NULL DEFAULT TRUE,
    seen_at TIMESTAMPTZ NOT NULL DEFAULT clock_timestamp(), commits BIGINT NOT NULL DEFAULT 0
  )`,
].join(";")
// Under the lock, serials become visible in order. The latest row always stays, to show how far they have got.
const join = `WITH turn AS (${lockAll}), gone AS (DELETE FROM runtimes WHERE serial IN (
    SELECT serial FROM runtimes WHERE NOT alive FOR UPDATE SKIP LOCKED
  )) INSERT INTO runtimes (alive) SELECT TRUE FROM turn RETURNING serial`
const beat = "UPDATE runtimes SET seen_at = clock_timestamp() WHERE serial = ? AND alive"
// A runtime whose row is locked is in a transaction, and so alive.
const expire = `UPDATE runtimes SET alive = FALSE WHERE serial IN (
  SELECT serial FROM runtimes WHERE alive
  AND GREATEST(seen_at, pg_postmaster_start_time()) < clock_timestamp() - ? * INTERVAL '1 ms' FOR UPDATE SKIP LOCKED
)`

export const makeLease = Effect.fnUntraced(function* (pool: pg.Pool, leaseMs: number) {
  yield* attempt(() => pool.query(setUp))
  const [row] = yield* rowsOf<{ serial: number }>(pool, join)
  const { serial } = yield* Effect.orDie(Effect.fromNullable(row))
  yield* Effect.addFinalizer(() =>
    Effect.ignore(rowsOf(pool, "UPDATE runtimes SET alive = FALSE WHERE serial = ?", [serial])),
  )

  const lost = yield* Effect.makeLatch()
  const departure = yield* Effect.makeLatch()
  let living = new Set<number>()
  let latest = serial
  let lastBeat = performance.now()
  let judgesFrom = 0

  const look = Effect.gen(function* () {
    yield* rowsOf(pool, beat, [serial])
    // After a gap of its own it gives the others time, since what stopped it may have stopped them.
    if (performance.now() - lastBeat > leaseMs / 2) judgesFrom = performance.now() + leaseMs
    lastBeat = performance.now()
    if (lastBeat >= judgesFrom) yield* rowsOf(pool, expire, [leaseMs])
    const rows = yield* rowsOf<{ serial: number; alive: boolean }>(pool, "SELECT serial, alive FROM runtimes")
    const before = living
    living = new Set(rows.filter(({ alive }) => alive).map((each) => each.serial))
    latest = Math.max(latest, ...rows.map((each) => each.serial))
    if (!living.has(serial)) yield* lost.open
    else if ([...before].some((each) => !living.has(each))) yield* departure.open
  })
  yield* look
  yield* Effect.delay(Effect.ignore(look), beatMs).pipe(
    Effect.forever,
    Effect.withClock(Clock.make()),
    Effect.interruptible,
    Effect.forkScoped,
  )

  return Lease.of({
    serial,
    self: `${process.pid}_node${serial}`,
    isAlive: (runtime) => {
      const other = Number(/_node(\d+)$/.exec(runtime)?.[1])
      return other > latest || living.has(other)
    },
    lost,
    departure,
  })
})
