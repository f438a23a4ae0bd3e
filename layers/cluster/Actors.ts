import { make as entityIdOf } from "@effect/cluster/EntityId"
import { Sharding } from "@effect/cluster/Sharding"
import { isSocketError } from "@effect/platform/Socket"
import type * as Rpc from "@effect/rpc/Rpc"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { ActorError, type ActorKind, type ActorMessage, Actors } from "../../services/Actors.ts"
import { newId } from "../../services/Id.ts"
import * as Local from "../actors/local.ts"
import { Membership } from "../postgres/Membership.ts"
import { Database } from "../stores/Database.ts"
import { type Ask, Place, type PlaceOf } from "./place.ts"
import { storeOf } from "./tables.ts"
import { wireOf } from "./wire.ts"

const againMs = 100
const sweepMs = 500

const stopped = (message: string) => new ActorError({ reason: "stopped", message })
const isStopped = (error: unknown) => error instanceof ActorError && error.reason === "stopped"

/** The cluster decides which node has an actor, and carries messages to it. There it is a local actor. */
export const makeActors = Effect.fnUntraced(function* (placeOf: PlaceOf) {
  const sharding = yield* Sharding
  const { machineId } = yield* Membership
  const store = storeOf(yield* Database)
  const local = yield* Local.make
  const clientOf = yield* sharding.makeClient(Place)
  const kinds = new Map<string, ReturnType<typeof wireOf> & { kind: ActorKind<ActorMessage>; closed: Effect.Latch }>()
  const openPlaces = new Set<string>()
  /** The place of each actor that may be loaded here. An entity closes when no request waits, and its actors stay. */
  const guests = new Map<string, { readonly kind: string; readonly id: string; readonly place: string }>()

  yield* store.write((query) =>
    query("DELETE FROM handled WHERE sender NOT IN (SELECT machine_id FROM cluster_runners)"),
  )

  const sweep = Effect.sync(() => {
    for (const [key, { kind, id, place }] of guests) {
      if (openPlaces.has(place)) continue
      if (!sharding.hasShardId(sharding.getShardId(entityIdOf(place), "default"))) local.evict(kind, id)
      if (!local.isLoaded(kind, id)) guests.delete(key)
    }
  })
  yield* Effect.delay(sweep, sweepMs).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

  /** The library sends a message again when its node goes away, and the first node may have acted on it. */
  const takeOnce = (id: string, once: { readonly id: string; readonly sender: number }) =>
    store
      .write(
        (query) =>
          query("INSERT INTO handled VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING id", [once.id, once.sender]),
        { sync: true, session: id },
      )
      .pipe(
        Effect.mapError(({ message }) => stopped(message)),
        Effect.filterOrFail(
          (added) => added.length > 0,
          () => stopped(`The node that had ${id} gave it up while it handled this. It is not run again.`),
        ),
      )

  const receive = Effect.fnUntraced(function* (place: string, { id, once, ...sent }: Rpc.Payload<typeof Ask>) {
    const hosted = kinds.get(sent.kind)
    if (!hosted) return null
    const message = yield* hosted.message.decode(sent.message)
    guests.set(`${sent.kind} ${id}`, { kind: sent.kind, id, place })
    const handled = Effect.andThen(once ? takeOnce(id, once) : Effect.void, local.actors.ask(hosted.kind, id, message))
    return yield* (yield* hosted.outcomeOf(message)).encode(yield* Effect.exit(handled))
  })

  const ask = Effect.fnUntraced(function* (name: string, id: string, message: ActorMessage) {
    const hosted = kinds.get(name)
    const gone = () => stopped(`The runtime of ${name} ${id} has stopped.`)
    if (!hosted) return yield* gone()
    const client = clientOf(yield* Effect.mapError(placeOf(id), (error) => stopped(error.message)))
    const once = hosted.kind.repeatable?.includes(message._tag) ? null : { id: newId("m"), sender: machineId }
    const payload = { kind: name, id, once, message: yield* hosted.message.encode(message) }
    const outcome = yield* hosted.outcomeOf(message)

    const send: Effect.Effect<unknown, unknown> = Effect.matchCauseEffect(client.Ask(payload), {
      onSuccess: (reply) =>
        reply === null
          ? again
          : Effect.catchIf(
              Effect.flatten(outcome.decode(reply)),
              (error) => !once && isStopped(error),
              () => again,
            ),
      // An entity that moves interrupts its requests, and the library takes a write to a dead node for a defect.
      onFailure: (cause) =>
        Cause.isInterruptedOnly(cause) || isSocketError(Cause.squash(cause))
          ? again
          : new ActorError({
              reason: Cause.isFailType(cause) && cause.error._tag === "MailboxFull" ? "full" : "crashed",
              message: `${name} ${id} could not be reached: ${String(Cause.squash(cause))}`,
            }),
    })
    const again = Effect.delay(
      Effect.suspend(() => send),
      againMs,
    )
    return yield* Effect.raceFirst(
      Effect.interruptible(send),
      Effect.interruptible(Effect.andThen(hosted.closed.await, gone)),
    )
  })

  const actors = Actors.of({
    register: Effect.fnUntraced(function* (kind, behaviour) {
      // A node registers at its start the kinds that a local runtime loads on first use.
      if (kinds.has(kind.name)) return
      const closed = Effect.unsafeMakeLatch()
      kinds.set(kind.name, { ...wireOf(kind), kind, closed })
      yield* local.actors.register(kind, behaviour)
      yield* Effect.addFinalizer(() => Effect.suspend(() => (kinds.delete(kind.name), closed.open)))
    }),
    // The reply was decoded by the schemas of this very message.
    ask: (kind, id, message) => ask(kind.name, id, message) as Effect.Effect<never>,
  })

  /** While a place is open its actors stay, even if its shard is leaving: that is their time to finish. */
  const open = (place: string) =>
    Effect.acquireRelease(
      Effect.sync(() => openPlaces.add(place)),
      () => Effect.sync(() => openPlaces.delete(place)),
    )

  return { actors, receive, open }
})
