import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { ApprovalAnswer } from "../../services/Approvals.ts"
import type { Caller } from "../../services/Caller.ts"
import { newId } from "../../services/Id.ts"
import type { Journal } from "../../services/Journal.ts"
import type { Principal } from "../../services/Principal.ts"
import type { AgentEvent } from "../../services/Turn.ts"
import type { Conversation } from "./Conversation.ts"

type Park = NonNullable<Caller["park"]>

const nobody: ApprovalAnswer = { answer: "nobody" }

/** Every answer goes through the store, the one given on the spot too, so that of two the first counts. */
export const makePark =
  (
    journal: Journal["Type"],
    conversation: Conversation,
    principal: Principal,
    emit: (event: AgentEvent) => void,
  ): Park =>
  (request, ask) => {
    const { log, mailbox, parked } = conversation
    const { callId } = request

    const enter = Effect.gen(function* () {
      // An answer given before a restart holds only if the question is still the same.
      const earlier = parked.get(callId)
      if (earlier?.reason === request.reason) return earlier
      conversation.unpark(callId)
      const call = { ...request, id: newId("ask"), parkedAt: yield* Clock.currentTimeMillis, principal }
      yield* log.commit({ type: "parked", call })
      emit({ type: "parked", call })
      return call
    })

    const answerTo = (key: string) => {
      const posted = () => {
        const letter = mailbox.get(key)
        return letter?.type === "answer" ? letter.answer : undefined
      }
      const onTheSpot = Effect.flatMap(ask, (answer) =>
        Effect.flatMap(journal.post(log.id, { type: "answer", key, answer }), (isFirst) =>
          isFirst ? Effect.succeed(answer) : mailbox.await(posted),
        ),
      )
      const known = posted()
      return known ? Effect.succeed(known) : Effect.raceFirst(mailbox.await(posted), onTheSpot)
    }

    return Effect.flatMap(enter, ({ id }) => answerTo(id)).pipe(
      // The journal has failed, and the turn ends on its next write.
      Effect.orElseSucceed(() => nobody),
      Effect.tap(() => conversation.unpark(callId)),
    )
  }
