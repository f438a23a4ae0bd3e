import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import { sessionScope, Spills, spillScope } from "../../services/Spills.ts"
import { mock } from "./mock.ts"

/** What is seeded, by call id, is there for every caller. */
export const mockSpills = (seed: Readonly<Record<string, string>> = {}) => {
  const saved = new Map<string, string>()
  const keyOf = (callId: string) => Effect.map(currentCaller, (caller) => JSON.stringify([spillScope(caller), callId]))
  return mock(Spills, {
    save: (callId, text) => Effect.map(keyOf(callId), (key) => void saved.set(key, text)),
    forget: (session) =>
      Effect.sync(() => {
        for (const key of saved.keys()) if (JSON.parse(key)[0] === sessionScope(session)) saved.delete(key)
      }),
    load: (callId) => Effect.map(keyOf(callId), (key) => saved.get(key) ?? seed[callId]),
  })
}
