import * as Entity from "@effect/cluster/Entity"
import * as Rpc from "@effect/rpc/Rpc"
import * as Cache from "effect/Cache"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import type { StoreError } from "../../services/StoreError.ts"
import { makeRuns } from "../agents/runs.ts"
import { Database } from "../stores/Database.ts"
import { storeOf } from "./tables.ts"

/** Messages and replies are JSON, made by their own schemas. The reply is null if the node cannot host the kind now. */
export const Ask = Rpc.make("Ask", {
  payload: {
    kind: Schema.String,
    id: Schema.String,
    message: Schema.String,
    once: Schema.NullOr(Schema.Struct({ id: Schema.String, sender: Schema.Number })),
  },
  success: Schema.NullOr(Schema.String),
})

/** Each event is JSON. A null says that the follower misses nothing from now on. */
export const Follow = Rpc.make("Follow", {
  payload: { session: Schema.String, follower: Schema.String },
  success: Schema.NullOr(Schema.String),
  stream: true,
})

/** Ends a follower's stream after the events that are on their way. */
const Unfollow = Rpc.make("Unfollow", { payload: { follower: Schema.String } })

/** The entity that holds an actor, with those that must be on the same node. */
export const Place = Entity.make("Place", [Ask, Follow, Unfollow])

export type PlaceOf = (id: string) => Effect.Effect<string, StoreError>

/** A subagent lives beside its parent, which supervises it. That is kept, since it outlasts the record of its run. */
export const makePlaceOf: Effect.Effect<PlaceOf, never, Database> = Effect.gen(function* () {
  const store = storeOf(yield* Database)
  const runs = yield* makeRuns
  const lookup: PlaceOf = Effect.fnUntraced(function* (id) {
    const [known] = yield* store.read<{ beside: string }>("SELECT beside FROM placements WHERE id = ?", [id])
    if (known) return known.beside
    const run = yield* runs.find(id)
    if (!run) return id
    const beside = yield* placeOf(run.parent)
    const keep = "INSERT INTO placements VALUES (?, ?) ON CONFLICT DO NOTHING"
    yield* store.write((query) => query(keep, [id, beside]), { sync: true, session: id })
    return beside
  })
  const cache = yield* Cache.makeWith({
    capacity: 10_000,
    lookup,
    timeToLive: (exit) => (Exit.isSuccess(exit) ? "1 hour" : 0),
  })
  const placeOf: PlaceOf = (id) => (id.startsWith("run_") ? cache.get(id) : Effect.succeed(id))
  return placeOf
})
