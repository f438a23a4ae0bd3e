import { CurrentAddress } from "@effect/cluster/Entity"
import * as RunnerAddress from "@effect/cluster/RunnerAddress"
import { Sharding } from "@effect/cluster/Sharding"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createPrivateKey, hkdfSync } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Actors } from "../../services/Actors.ts"
import { clusterConfig } from "../../services/config/cluster.ts"
import type { Generation } from "../../services/config/Section.ts"
import { SessionEvents } from "../../services/SessionEvents.ts"
import { StoreError } from "../../services/StoreError.ts"
import * as Signer from "../audit/Signer.ts"
import { Membership } from "../postgres/Membership.ts"
import { Presence } from "../stores/Presence.ts"
import { makeActors } from "./Actors.ts"
import { Cluster } from "./Cluster.ts"
import { Actor } from "./entity.ts"
import { makeEvents } from "./SessionEvents.ts"
import * as Shards from "./sharding.ts"
import * as Stores from "./stores.ts"
import { makeTransport } from "./transport.ts"

/** Every node has the receipts' private key, and nobody else does. */
const transportKey = (home: string) =>
  Effect.try({
    try: () => {
      // The first use makes the key.
      Signer.make(home).publicKey()
      const key = createPrivateKey(readFileSync(join(home, "keys", "receipts.pem")))
      return Buffer.from(hkdfSync("sha256", key.export({ type: "pkcs8", format: "der" }), "", "chela runners", 32))
    },
    catch: (cause) => new StoreError({ message: `${home}: ${String(cause)}` }),
  })

const services = Effect.fnUntraced(function* (leaseMs: number, departure: Effect.Latch) {
  const sharding = yield* Sharding
  const { lost } = yield* Membership
  const { actors, receive } = yield* makeActors(leaseMs)
  const { events, follow, unfollow, relay } = yield* makeEvents(
    yield* Effect.orDie(Effect.serviceOptional(SessionEvents)),
  )

  const handlers = Effect.map(CurrentAddress, ({ entityId }) =>
    Actor.of({
      Ask: ({ payload }) => receive(entityId, payload),
      Follow: ({ payload }) => follow(entityId, payload.follower),
      Unfollow: ({ payload }) => unfollow(payload.follower),
      Relay: ({ payload }) => relay(entityId, payload.event),
    }),
  )
  yield* sharding.registerEntity(Actor, handlers, { concurrency: "unbounded", disableFatalDefects: true })

  return Context.make(Actors, actors).pipe(
    Context.add(SessionEvents, events),
    // A shard can arrive before its last node has let go of its sessions, or is known to be dead.
    Context.add(Presence, { ...(yield* Presence), handOverMs: leaseMs * 2 }),
    Context.add(Cluster, { lost, departure, singleton: (name, work) => sharding.registerSingleton(name, work) }),
  )
})

/** A daemon's part in a cluster. It builds on the daemon's own `SessionEvents`. */
export const layer = (home: string, generation: Generation): Layer.Layer<never, StoreError> => {
  const { host, port } = clusterConfig.of(generation)
  if (host === undefined || ["0.0.0.0", "::"].includes(host)) {
    return Layer.fail(
      new StoreError({ message: "Set cluster.host to the address at which the other nodes reach this one." }),
    )
  }
  const node = Effect.gen(function* () {
    const { leaseMs } = yield* Stores.settingsOf(home, generation)
    const address = RunnerAddress.make(host, port)
    // It listens first: to join is to put out whoever had the address.
    const transport = yield* makeTransport(yield* transportKey(home), address)
    const departure = yield* Effect.makeLatch()
    return Layer.scopedContext(services(leaseMs, departure)).pipe(
      Layer.provide(Shards.layer({ leaseMs, address, transport, departure })),
      Layer.provideMerge(Stores.layer(home, generation, address)),
    )
  })
  return Layer.unwrapScoped(node)
}
