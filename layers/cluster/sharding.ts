import * as MessageStorage from "@effect/cluster/MessageStorage"
import type { RunnerAddress } from "@effect/cluster/RunnerAddress"
import * as RunnerHealth from "@effect/cluster/RunnerHealth"
import { RunnerStorage } from "@effect/cluster/RunnerStorage"
import * as ShardingConfig from "@effect/cluster/ShardingConfig"
import * as SocketRunner from "@effect/cluster/SocketRunner"
import * as RpcSerialization from "@effect/rpc/RpcSerialization"
import * as Arr from "effect/Array"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { lockTiming, Membership } from "../postgres/Membership.ts"
import type { Transport } from "./transport.ts"

interface Node {
  readonly leaseMs: number
  readonly address: RunnerAddress
  readonly transport: Transport
  /** Opened when a runner leaves the library's list. */
  readonly departure: Effect.Latch
}

/** Lets the node hear what the library learns of the runners. */
const overheard = ({ transport, departure }: Node) =>
  Effect.map(Membership, ({ runners, machineId, lost }) => {
    let known: ReadonlyArray<RunnerAddress> = []
    return RunnerStorage.of({
      ...runners,
      getRunners: Effect.map(runners.getRunners, (members) => {
        const present = members.map(([{ address }]) => address)
        if (Arr.difference(known, present).length > 0) departure.unsafeOpen()
        known = present
        transport.keepOnly((other) => Arr.contains(present, other))
        return members.filter(([{ groups }]) => groups.length > 0)
      }),
      register: (runner, isHealthy) =>
        Effect.tap(runners.register(runner, isHealthy), (id) =>
          id === machineId ? Effect.void : Deferred.succeed(lost, undefined),
        ),
      // The row stays until the last write is done.
      unregister: () => Effect.void,
    })
  })

/** It stores no message: what must last is in Chela's stores. Given `noop` itself, the library keeps every request's id. */
const noMessages = Layer.succeed(MessageStorage.MessageStorage, { ...MessageStorage.noop })

export const layer = (node: Node) => {
  const { leaseMs, address, transport } = node
  const config = ShardingConfig.layer({
    ...lockTiming(leaseMs),
    runnerAddress: Option.some(address),
    entityTerminationTimeout: leaseMs,
    refreshAssignmentsInterval: 500,
    entityMessagePollInterval: 1000,
    simulateRemoteSerialization: false,
  })
  return SocketRunner.layer.pipe(
    // A node that stops renewing its row drops out, so none need be pinged.
    Layer.provide([Layer.effect(RunnerStorage, overheard(node)), transport.layer, RunnerHealth.layerNoop, noMessages]),
    Layer.provide([config, RpcSerialization.layerMsgPackWith({ maxBufferSize: "unbounded" })]),
  )
}
