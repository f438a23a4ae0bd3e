import * as Effect from "effect/Effect"
import type { Journal, JournalEvent } from "../../services/Journal.ts"
import type { Load } from "./converse.ts"

/** More than the notes and snapshots that can follow a turn's last step. */
const eventsRead = 100

const endsTurn = (event: JournalEvent) =>
  (event.type === "ended" && !event.isCutOff) || (event.type === "snapshot" && event.cause === "reset")
const isStep = ({ type }: JournalEvent) => ["user", "assistant", "intent", "result"].includes(type)

/** Ends a turn that another node left unfinished, so that its prompt finds it cancelled. False if there is none. */
export const cancelStranded = Effect.fnUntraced(function* (journal: Journal["Type"], id: string, load: Load) {
  const isUnfinished = Effect.map(
    journal.events(id, eventsRead),
    (events) => events.findLastIndex(isStep) > events.findLastIndex(endsTurn),
  )
  // A subagent's turn is not continued anyway.
  if (!(yield* isUnfinished) || (yield* journal.find(id))?.kind !== "conversation") return false
  const conversation = yield* load()
  // The load waited for the other node to let go, and that may have finished the turn first.
  if (!(yield* isUnfinished)) return false
  conversation.abandonCalls()
  conversation.takeInMail()
  yield* conversation.log.commit({ type: "ended", reason: "cancelled" })
  return true
})
