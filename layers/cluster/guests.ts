import type { ShardId } from "@effect/cluster/ShardId"
import { Sharding } from "@effect/cluster/Sharding"
import * as Effect from "effect/Effect"
import type { ActorKind, ActorMessage } from "../../services/Actors.ts"
import type * as Local from "../actors/local.ts"
import { shardOf } from "./entity.ts"

interface Guest {
  readonly kind: string
  readonly id: string
  readonly shard: ShardId
  /** Since when its shard has not been this node's. */
  strandedAt?: number | undefined
  evictions: number
  /** The messages that it has yet to answer. */
  waiting: number
}

const sweepMs = 500

/**
 * Stops the local actors whose shards have gone. A busy one gets `graceMs` to finish, or for its shard to come back.
 * Gives the way to ask one, which also tells whether it was stopped meanwhile.
 */
export const makeGuests = Effect.fnUntraced(function* (
  local: Effect.Effect.Success<typeof Local.make>,
  graceMs: number,
) {
  const sharding = yield* Sharding
  const guests = new Map<string, Guest>()

  const sweep = Effect.sync(() => {
    const now = performance.now()
    for (const [key, guest] of guests) {
      const { kind, id, shard } = guest
      const state = local.stateOf(kind, id)
      guest.strandedAt = sharding.hasShardId(shard) ? undefined : (guest.strandedAt ?? now)
      const mustGo = guest.strandedAt !== undefined && (state === "idle" || now - guest.strandedAt > graceMs)
      if (state === undefined && guest.waiting === 0) guests.delete(key)
      else if (mustGo) {
        guest.evictions++
        local.evict(kind, id)
      }
    }
  })
  yield* Effect.delay(sweep, sweepMs).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

  return Effect.fnUntraced(function* (kind: ActorKind<ActorMessage>, id: string, message: ActorMessage) {
    const key = `${kind.name} ${id}`
    const guest = guests.get(key) ?? { kind: kind.name, id, shard: shardOf(sharding, id), evictions: 0, waiting: 0 }
    const { evictions } = guest
    guests.set(key, guest)
    guest.waiting++
    const outcome = yield* Effect.ensuring(
      Effect.exit(local.actors.ask(kind, id, message)),
      Effect.sync(() => guest.waiting--),
    )
    return { outcome, wasEvicted: guest.evictions > evictions }
  })
})
