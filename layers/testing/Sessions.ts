import * as Effect from "effect/Effect"
import { type Notice, Sessions } from "../../services/Sessions.ts"
import { mock } from "./mock.ts"

export const mockSessions = () => {
  /** Those accepted, in order. */
  const notices: Array<Notice> = []
  return {
    notices,
    ...mock(Sessions, {
      notify: (notice) =>
        Effect.sync(() => {
          const isNew = !notices.some(({ session, key }) => session === notice.session && key === notice.key)
          if (isNew) notices.push(notice)
          return isNew
        }),
      recover: () => Effect.void,
    }),
  }
}
