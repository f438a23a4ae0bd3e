import { Sharding } from "@effect/cluster/Sharding"
import type * as Rpc from "@effect/rpc/Rpc"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"
import { newId } from "../../services/Id.ts"
import { type Listener, SessionEvents } from "../../services/SessionEvents.ts"
import { type Follow, Place, type PlaceOf } from "./place.ts"

const againMs = 100
const flushMs = 2000

/** Events are published where their session is, and a listener on any node follows it there. */
export const makeEvents = Effect.fnUntraced(function* (local: SessionEvents["Type"], placeOf: PlaceOf) {
  const clientOf = yield* (yield* Sharding).makeClient(Place)
  const followers = new Map<string, Mailbox.Mailbox<string | null>>()

  const follow = Effect.fnUntraced(function* ({ session, follower }: Rpc.Payload<typeof Follow>) {
    const mailbox = yield* Mailbox.make<string | null>()
    followers.set(follower, mailbox)
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => followers.get(follower) === mailbox && followers.delete(follower)),
    )
    yield* local.subscribe(session, (...told) => mailbox.unsafeOffer(JSON.stringify(told)))
    mailbox.unsafeOffer(null)
    return mailbox
  })

  const unfollow = (follower: string) => Effect.asVoid(followers.get(follower)?.end ?? Effect.void)

  const subscribe = Effect.fnUntraced(function* (session: string, listener: Listener) {
    const follower = newId("f")
    const client = Effect.map(placeOf(session), clientOf)
    const isFollowing = yield* Effect.makeLatch()
    let isLeaving = false
    const hear = (text: string | null) => {
      if (text === null) return isFollowing.open
      const told: Parameters<Listener> = JSON.parse(text)
      return Effect.ignoreLogged(Effect.try(() => listener(...told)))
    }
    // The stream also ends when the session moves, and is then taken up at its new node.
    const reading = yield* Effect.flatMap(client, ({ Follow }) =>
      Stream.runForEach(Follow({ session, follower }), hear),
    ).pipe(
      Effect.exit,
      Effect.andThen(() => (isLeaving ? Effect.void : Effect.sleep(againMs))),
      Effect.repeat({ until: () => isLeaving }),
      Effect.interruptible,
      Effect.forkScoped,
    )
    yield* isFollowing.await
    // A turn's answer can overtake its last events.
    const flush = Effect.flatMap(client, ({ Unfollow }) => {
      isLeaving = true
      return Effect.andThen(Unfollow({ follower }), Fiber.await(reading))
    })
    yield* Effect.addFinalizer(() => Effect.exit(Effect.timeout(Effect.interruptible(flush), flushMs)))
  })

  return { events: SessionEvents.of({ publish: local.publish, subscribe }), follow, unfollow }
})
