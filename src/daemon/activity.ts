import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Layer from "effect/Layer"
import * as LocalEvents from "../../layers/actors/SessionEvents.ts"
import { Approvals } from "../../services/Approvals.ts"
import { SessionEvents } from "../../services/SessionEvents.ts"
import { Sessions } from "../../services/Sessions.ts"
import type { AgentEvent } from "../../services/Turn.ts"

export type Observer = (sessionId: string, event: AgentEvent) => void

/** The daemon's own ends of the runtime: it sees every event, and a question stays parked until someone answers. */
export const observed = (observers: ReadonlySet<Observer>): Layer.Layer<SessionEvents | Approvals> => {
  const events = Effect.map(SessionEvents, ({ publish, subscribe }) =>
    SessionEvents.of({
      subscribe,
      publish: (sessionId, turnId, event) => {
        for (const observe of observers) observe(sessionId, event)
        publish(sessionId, turnId, event)
        // Nobody follows a child's session, so its questions go to the conversation that it works for.
        const chat = event.type === "parked" ? event.call.principal.chat : undefined
        if (chat !== undefined && chat !== sessionId) publish(chat, turnId, event)
      },
    }),
  )
  return Layer.merge(
    Layer.provide(Layer.effect(SessionEvents, events), LocalEvents.layer),
    Layer.succeed(Approvals, { ask: () => Effect.never, isUnwatched: true }),
  )
}

/** Keeps track of the sessions that are in a turn. */
export const watchTurns = Effect.gen(function* () {
  const sessions = yield* Sessions
  const busy = yield* FiberMap.make<string>()
  const track = yield* FiberMap.runtime(busy)()
  const observe: Observer = (id) => {
    if (!FiberMap.unsafeHas(busy, id)) track(id, Effect.ignore(sessions.settled(id)))
  }
  /** Those that wait for a person, or for a child that does, lose nothing by a stop. */
  const working = Effect.map(
    Effect.orElseSucceed(sessions.parked(), () => []),
    (calls) => {
      const waiting = new Set(calls.flatMap((call) => [call.sessionId, call.principal.chat]))
      return [...busy].filter(([id]) => !waiting.has(id)).length
    },
  )
  return { observe, working }
})
