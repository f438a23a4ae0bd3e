import type { JournalEvent } from "./Journal.ts"

/** The answer of a session's last turn if that was completed, for work that goes on after its process died. */
export const lastAnswerIn = (events: ReadonlyArray<JournalEvent>): string | undefined => {
  const last = events.findLast(({ type }) => type === "ended" || type === "user")
  if (last?.type !== "ended" || last.reason !== "completed") return undefined
  return events.findLast((event) => event.type === "assistant")?.message.text ?? ""
}
