import { ClientTracingEnabled } from "@effect/cluster/ClusterSchema"
import * as Entity from "@effect/cluster/Entity"
import { make as entityIdOf } from "@effect/cluster/EntityId"
import type { ShardId } from "@effect/cluster/ShardId"
import type { Sharding } from "@effect/cluster/Sharding"
import * as Rpc from "@effect/rpc/Rpc"
import * as Schema from "effect/Schema"

/** Messages and replies are JSON, made by their own schemas. The reply is null if the message is to be sent again. */
export const Ask = Rpc.make("Ask", {
  payload: {
    kind: Schema.String,
    message: Schema.String,
    once: Schema.NullOr(Schema.Struct({ id: Schema.String, sender: Schema.Number })),
  },
  success: Schema.NullOr(Schema.String),
})

/** Each event is JSON. A null says that the follower misses nothing from now on. */
const Follow = Rpc.make("Follow", {
  payload: { follower: Schema.String },
  success: Schema.NullOr(Schema.String),
  stream: true,
})

/** Ends a follower's stream after the events that are on their way. */
const Unfollow = Rpc.make("Unfollow", { payload: { follower: Schema.String } })

/** An event for the followers that arose on another node. */
const Relay = Rpc.make("Relay", { payload: { event: Schema.String } })

/** Each actor is the entity of its id: a session, a subagent, a procedure's run or a schedule. */
export const Actor = Entity.make("Actor", [Ask, Follow, Unfollow, Relay]).annotate(ClientTracingEnabled, false)

export const shardOf = (sharding: Sharding["Type"], id: string): ShardId =>
  sharding.getShardId(entityIdOf(id), "default")
