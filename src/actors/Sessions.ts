import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Actors } from "../../services/Actors.ts"
import { Journal, SessionError } from "../../services/Journal.ts"
import { principalOf } from "../../services/Principal.ts"
import { Sessions } from "../../services/Sessions.ts"
import { mayContinue } from "./access.ts"
import { CheckMail, Session } from "./sessionMessages.ts"

const make = Effect.gen(function* () {
  const actors = yield* Actors
  const journal = yield* Journal

  /** The letter is on disk by now, so it only waits longer if the actor cannot be reached. */
  const ring = (session: string) => Effect.ignore(actors.ask(Session, session, new CheckMail()))

  return Sessions.of({
    notify: Effect.fnUntraced(function* ({ session, key, text, principal, wake }) {
      const header = yield* journal.find(session)
      if (!header || !mayContinue(header, principal)) {
        return yield* new SessionError({ reason: "unknown", message: `You have no conversation ${session}.` })
      }
      const isNew = yield* journal.post(session, { type: "notice", key, text, principal: principalOf(principal), wake })
      yield* ring(session)
      return isNew
    }),
    recover: () =>
      Effect.flatMap(journal.unread(), (unread) =>
        Effect.forEach(new Set(unread.map(({ session }) => session)), ring, { discard: true }),
      ),
  })
})

export const layer: Layer.Layer<Sessions, never, Actors | Journal> = Layer.effect(Sessions, make)
