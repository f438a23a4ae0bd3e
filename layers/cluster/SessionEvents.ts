import { Sharding } from "@effect/cluster/Sharding"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"
import { newId } from "../../services/Id.ts"
import { type Listener, SessionEvents } from "../../services/SessionEvents.ts"
import { Actor, shardOf } from "./entity.ts"

const againMs = 100
const flushMs = 2000

/** Events are published where their session is, and a listener on any node follows it there. */
export const makeEvents = Effect.fnUntraced(function* (local: SessionEvents["Type"]) {
  const sharding = yield* Sharding
  const clientOf = yield* sharding.makeClient(Actor)
  const inBackground = yield* FiberSet.makeRuntime()
  const followers = new Map<string, { readonly session: string; readonly mailbox: Mailbox.Mailbox<string | null> }>()

  const follow = Effect.fnUntraced(function* (session: string, follower: string) {
    const mailbox = yield* Mailbox.make<string | null>()
    followers.set(follower, { session, mailbox })
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => followers.get(follower)?.mailbox === mailbox && followers.delete(follower)),
    )
    yield* local.subscribe(session, (...told) => mailbox.unsafeOffer(JSON.stringify(told)))
    mailbox.unsafeOffer(null)
    return mailbox
  })

  const unfollow = (follower: string) => Effect.asVoid(followers.get(follower)?.mailbox.end ?? Effect.void)

  const relay = (to: string, event: string) =>
    Effect.sync(() => {
      for (const { session, mailbox } of followers.values()) if (session === to) mailbox.unsafeOffer(event)
    })

  /** A notice can arise on any node, and a child's question is also for the conversation that it works for. */
  const publish: SessionEvents["Type"]["publish"] = (session, turnId, event) => {
    local.publish(session, turnId, event)
    const to = event.type === "parked" ? event.call.principal.chat : event.type === "notice" ? session : undefined
    if (to === undefined || (event.type === "parked" && to === session)) return
    if (sharding.hasShardId(shardOf(sharding, to))) return
    inBackground(Effect.exit(clientOf(to).Relay({ event: JSON.stringify([event, turnId]) })))
  }

  const subscribe = Effect.fnUntraced(function* (session: string, listener: Listener) {
    const follower = newId("f")
    const client = clientOf(session)
    const isFollowing = yield* Effect.makeLatch()
    let isLeaving = false
    const hear = (text: string | null) => {
      if (text === null) return isFollowing.open
      const told: Parameters<Listener> = JSON.parse(text)
      return Effect.ignoreLogged(Effect.try(() => listener(...told)))
    }
    // The stream also ends when the session moves, and is then taken up at its new node.
    const reading = yield* Effect.suspend(() => Stream.runForEach(client.Follow({ follower }), hear)).pipe(
      Effect.exit,
      Effect.andThen(() => (isLeaving ? Effect.void : Effect.sleep(againMs))),
      Effect.repeat({ until: () => isLeaving }),
      Effect.interruptible,
      Effect.forkScoped,
    )
    yield* isFollowing.await
    // A turn's answer can overtake its last events.
    const flush = Effect.suspend(() => {
      isLeaving = true
      return Effect.andThen(client.Unfollow({ follower }), Fiber.await(reading))
    })
    yield* Effect.addFinalizer(() => Effect.exit(Effect.timeout(Effect.interruptible(flush), flushMs)))
  })

  return { events: SessionEvents.of({ publish, subscribe }), follow, unfollow, relay }
})
