import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Desk } from "./Desk.ts"

/** Sends what has come due or was left by another process, and closes the questions whose time is up. */
export const doChores = Effect.fnUntraced(function* ({ outbox, questions, ring, say, logged }: Desk) {
  const now = yield* Clock.currentTimeMillis
  for (const { lane, due_at } of yield* outbox.heads) if (due_at <= now) yield* ring(lane)

  for (const asked of yield* questions.unclosed) {
    if (asked.isOpen) continue
    const { votes } = yield* questions.tally(asked)
    const text = `The poll has closed: ${asked.text}\n${votes.map(({ choice, count }) => `\n- ${choice}: ${count}`).join("")}`
    for (const place of asked.people ? [] : asked.places) yield* logged(say(place, { key: `result ${asked.id}`, text }))
    yield* questions.close(asked.id)
  }
})
