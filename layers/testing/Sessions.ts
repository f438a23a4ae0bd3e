import * as Effect from "effect/Effect"
import { type ParkedCall, SessionError, type SessionSummary } from "../../services/Journal.ts"
import { outranks } from "../../services/Principal.ts"
import { AnswerRefused, type Notice, type Reader, type Said, Sessions } from "../../services/Sessions.ts"
import { nothingSpent } from "../../services/Spent.ts"
import { mock } from "./mock.ts"

export interface SessionsSeed {
  readonly sessions?: ReadonlyArray<SessionSummary & { readonly history?: ReadonlyArray<Said> }>
  readonly parked?: ReadonlyArray<ParkedCall>
}

/** Without seeded `sessions`, it takes a notice for any id. */
export const mockSessions = (seed: SessionsSeed = {}) => {
  /** Those accepted, in order. */
  const notices: Array<Notice> = []
  const parked = new Map(seed.parked?.map((call) => [call.id, call]))
  const seenBy = ({ owner, audience, plane }: Reader) =>
    (seed.sessions ?? []).filter(
      (each) => each.owner === owner && !outranks(each.audience, audience) && (each.plane ?? plane) === plane,
    )
  const visible = (reader: Reader, id: string) => {
    const found = seenBy(reader).find((each) => each.id === id)
    return found
      ? Effect.succeed(found)
      : new SessionError({ reason: "unknown", message: `You have no conversation ${id}.` })
  }

  return {
    notices,
    ...mock(Sessions, {
      notify: Effect.fnUntraced(function* (notice) {
        if (seed.sessions) yield* visible(notice.principal, notice.session)
        const isNew = !notices.some(({ session, key }) => session === notice.session && key === notice.key)
        if (isNew) notices.push(notice)
        return isNew
      }),
      list: (reader, limit) =>
        Effect.sync(() =>
          seenBy(reader)
            .toSorted((a, b) => b.updatedAt - a.updatedAt)
            .slice(0, limit),
        ),
      describe: (reader, id) => Effect.map(visible(reader, id), (found) => ({ ...found, spent: nothingSpent })),
      history: (reader, id, limit) => Effect.map(visible(reader, id), ({ history = [] }) => history.slice(-limit)),
      parked: () => Effect.sync(() => [...parked.values()]),
      answer: Effect.fnUntraced(function* (id, { by, isOperator }) {
        const call = parked.get(id)
        if (!call) return yield* new AnswerRefused({ reason: "expired", message: `The request ${id} has expired.` })
        if (!isOperator && by !== call.owner) {
          return yield* new AnswerRefused({ reason: "not_entitled", message: "Only its owner can answer." })
        }
        parked.delete(id)
        return call
      }),
      settled: () => Effect.succeed(undefined),
      recover: () => Effect.void,
    }),
  }
}
