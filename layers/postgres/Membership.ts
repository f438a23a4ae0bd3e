import { Runner } from "@effect/cluster/Runner"
import * as RunnerAddress from "@effect/cluster/RunnerAddress"
import type { RunnerStorage } from "@effect/cluster/RunnerStorage"
import * as ShardingConfig from "@effect/cluster/ShardingConfig"
import * as SqlRunnerStorage from "@effect/cluster/SqlRunnerStorage"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import type pg from "pg"
import { newId } from "../../services/Id.ts"
import type { Presence } from "../stores/Presence.ts"
import { asStoreError, attempt, inUtc, makePool, readFrom, type Settings } from "./pool.ts"

/** This process's row among the library's runners. It may write for as long as that row stands. */
export class Membership extends Context.Tag("chela/Membership")<
  Membership,
  {
    readonly runners: RunnerStorage["Type"]
    /** The row's key, which no later process gets. */
    readonly machineId: number
    readonly presence: Presence["Type"]
    /** Done once the row is found to be gone. */
    readonly lost: Deferred.Deferred<void>
  }
>() {}

export const lockTiming = (leaseMs: number) => ({
  // A paused node would keep an advisory lock for ever.
  shardLockDisableAdvisory: true,
  shardLockExpiration: leaseMs,
  shardLockRefreshInterval: leaseMs / 3,
})

// While the server was down, nobody could renew a row.
const standing = `SELECT GREATEST(last_heartbeat, pg_postmaster_start_time()) < NOW() - ? * INTERVAL '1 ms' AS "isOverdue"
  FROM cluster_runners WHERE machine_id = ?`

const nowhere = RunnerAddress.make("nowhere", 0)
const failed = ({ cause }: { readonly cause?: unknown }) => asStoreError({ message: String(cause) })

/**
 * The library gives up shards one commit at a time, and drops them all if a renewal has to wait behind that. So these
 * commits do not wait for the disk: any write that relies on one is synced, and that syncs what came before it.
 */
const runnersPool: pg.PoolConfig = {
  max: 3,
  onConnect: (client) => client.query(`${inUtc}; SET synchronous_commit = off`),
  pipeline: true,
}

const openRunners = Effect.fnUntraced(function* (settings: Settings) {
  // On connections of its own, so that slow reads cannot hold up a renewal.
  const client = PgClient.layerFromPool({ acquire: makePool(settings, runnersPool) })
  const context = yield* Layer.build(Layer.merge(client, ShardingConfig.layer(lockTiming(settings.leaseMs))))
  // Processes that start together race to create its tables.
  return yield* Effect.provide(
    Effect.retry(SqlRunnerStorage.make({}), { times: 3, schedule: Schedule.spaced(200) }),
    context,
  )
})

/** A node joins at its address, and the library's sharding renews its row. Any other process is a runner with no shards. */
export const join = Effect.fnUntraced(
  function* (pool: pg.Pool, settings: Settings, node: RunnerAddress.RunnerAddress | undefined) {
    yield* Effect.mapError(
      attempt(() => pool.query("SELECT 1")),
      asStoreError,
    )
    const runners = yield* Effect.mapError(openRunners(settings), failed)
    const address = node ?? RunnerAddress.make(newId("command"), 0)
    // This node listens there now, so whoever had the address has gone.
    if (node) yield* Effect.mapError(runners.unregister(node), failed)
    const runner = new Runner({ address, groups: node ? ["default"] : [], weight: 1 })
    const machineId: number = yield* Effect.acquireRelease(
      Effect.mapError(runners.register(runner, true), failed),
      () => Effect.ignore(runners.unregister(address)),
    )
    if (!node) {
      const renew = Effect.delay(Effect.exit(runners.refresh(address, [])), settings.leaseMs / 3)
      yield* renew.pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)
    }

    const self = `${process.pid}_runner${machineId}`
    const standingOf = (id: number) => readFrom(pool)<{ isOverdue: boolean }>(standing, [settings.leaseMs, id])
    const isAlive = Effect.fnUntraced(function* (runtime: string) {
      const id = /_runner(\d+)$/.exec(runtime)?.[1]
      if (runtime === self || id === undefined) return runtime === self
      const [row] = yield* standingOf(Number(id))
      if (!row?.isOverdue) return row !== undefined
      // It could still wake and renew. The library drops all expired rows along with any that it is told to.
      yield* Effect.mapError(runners.unregister(nowhere), failed)
      return (yield* standingOf(Number(id))).length > 0
    })

    return Membership.of({ runners, machineId, presence: { self, isAlive }, lost: yield* Deferred.make<void>() })
  },
  // Other processes live in real time, whatever clock a test gives this one.
  Effect.withClock(Clock.make()),
)
