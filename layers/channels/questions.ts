import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Place, Question, Tally } from "../../services/ChannelSource.ts"
import { newId } from "../../services/Id.ts"
import type { Store } from "../stores/Database.ts"
import type { Button } from "./Adapter.ts"

export interface Asking extends Question {
  readonly places: ReadonlyArray<Place>
  /** The conversation that asked. */
  readonly session: string
  /** Who may answer, by `personOf`. A poll has none: anyone who is admitted there may vote. */
  readonly people?: ReadonlyArray<string> | undefined
  /** Whether the next thing that they say in the place is the answer. Otherwise they must name the question. */
  readonly takesNextMessage?: boolean | undefined
  readonly isMultiple?: boolean | undefined
}

export interface Asked extends Asking {
  readonly id: string
  readonly isOpen: boolean
}

export const buttonsOf = (id: string, { choices }: Question): ReadonlyArray<Button> =>
  choices.map((label, index) => ({ label, command: `choose ${id} ${index + 1}` }))

/** Questions and polls. They are in the store because the daemon hears the answers, and any process may ask. */
export const questionsIn = (store: Store) => {
  const select = Effect.fnUntraced(function* (where: string, values: ReadonlyArray<unknown>) {
    const now = yield* Clock.currentTimeMillis
    const rows = yield* store.read<{ id: string; state: string; closes_at: number; body: string }>(
      `SELECT id, state, closes_at, body FROM channel_questions WHERE ${where} ORDER BY at`,
      values,
    )
    return rows.map((row): Asked => ({
      ...JSON.parse(row.body),
      id: row.id,
      isOpen: row.state === "open" && row.closes_at > now,
    }))
  })

  const answersTo = (id: string) =>
    Effect.map(
      store.read<{ answer: string }>("SELECT answer FROM channel_answers WHERE question = ? ORDER BY position", [id]),
      (rows) => rows.map(({ answer }) => answer),
    )

  return {
    answersTo,
    open: Effect.fnUntraced(function* (asking: Asking) {
      const [id, now] = [newId("q"), yield* Clock.currentTimeMillis]
      const row = [id, now, now + asking.openForMs, JSON.stringify(asking)]
      yield* store.write((query) => query("INSERT INTO channel_questions VALUES (?, ?, 'open', ?, ?)", row))
      return id
    }),
    find: (id: string) => Effect.map(select("id = ?", [id]), ([asked]) => asked),
    /** Also those whose time has run out. */
    unclosed: select("state = 'open'", []),
    close: (id: string) =>
      store.write((query) => query("UPDATE channel_questions SET state = 'closed' WHERE id = ?", [id])),
    /** A person has one answer, the latest. Where several are allowed, giving one again withdraws it, and this is false. */
    answer: ({ id, isMultiple, people }: Asked, person: string, answer: string) =>
      store.write(
        Effect.fnUntraced(function* (query) {
          const same = isMultiple ? " AND answer = ?" : ""
          const removed = yield* query(
            `DELETE FROM channel_answers WHERE question = ? AND person = ?${same} RETURNING 1`,
            [id, person, ...(isMultiple ? [answer] : [])],
          )
          if (isMultiple && removed.length > 0) return false
          yield* query("INSERT INTO channel_answers (question, person, answer) VALUES (?, ?, ?)", [id, person, answer])
          if (people) yield* query("UPDATE channel_questions SET state = 'closed' WHERE id = ?", [id])
          return true
        }),
      ),
    tally: ({ id, text, choices, isOpen }: Asked) =>
      Effect.map(answersTo(id), (answers): Tally => ({
        question: text,
        isOpen,
        votes: choices.map((choice) => ({ choice, count: answers.filter((each) => each === choice).length })),
      })),
  }
}
