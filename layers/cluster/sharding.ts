import * as MessageStorage from "@effect/cluster/MessageStorage"
import type { RunnerAddress } from "@effect/cluster/RunnerAddress"
import * as RunnerHealth from "@effect/cluster/RunnerHealth"
import { RunnerStorage } from "@effect/cluster/RunnerStorage"
import * as ShardingConfig from "@effect/cluster/ShardingConfig"
import * as SocketRunner from "@effect/cluster/SocketRunner"
import * as SqlRunnerStorage from "@effect/cluster/SqlRunnerStorage"
import * as RpcSerialization from "@effect/rpc/RpcSerialization"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { asStoreError, makePool, type Settings } from "../postgres/pool.ts"
import { makeTransport } from "./transport.ts"

/** The library's membership and sharding. It stores no message: what must last is in Chela's own stores. */
export const layer = (settings: Settings, address: RunnerAddress, psk: Buffer) => {
  const { leaseMs } = settings
  const transport = makeTransport(psk, address)
  // Nodes that start together race to create its tables.
  const storage = Effect.map(
    Effect.retry(SqlRunnerStorage.make({}), { times: 3, schedule: Schedule.spaced(200) }),
    (runners) => ({
      ...runners,
      getRunners: Effect.tap(runners.getRunners, (members) =>
        transport.keepOnly((other) => members.some(([runner]) => Equal.equals(runner.address, other))),
      ),
    }),
  )
  const runners = Layer.scoped(RunnerStorage, storage).pipe(
    Layer.provide(PgClient.layerFromPool({ acquire: makePool(settings, { max: 4 }) })),
    Layer.mapError(asStoreError),
  )
  const config = ShardingConfig.layer({
    runnerAddress: Option.some(address),
    // A paused node would keep an advisory lock for ever.
    shardLockDisableAdvisory: true,
    shardLockExpiration: leaseMs,
    shardLockRefreshInterval: leaseMs / 3,
    entityTerminationTimeout: leaseMs,
    refreshAssignmentsInterval: 500,
    entityMessagePollInterval: 1000,
    simulateRemoteSerialization: false,
  })
  return SocketRunner.layer.pipe(
    // A node that stops renewing its row drops out, so none need be pinged.
    Layer.provide([runners, transport.layer, RunnerHealth.layerNoop, MessageStorage.layerNoop]),
    Layer.provide([config, RpcSerialization.layerMsgPackWith({ maxBufferSize: "unbounded" })]),
  )
}
