import * as Effect from "effect/Effect"
import { type Question, SessionModel } from "../../services/SessionModel.ts"
import { mock } from "./mock.ts"

export const mockSessionModel = (reply: (question: Question) => string = () => "") => {
  let current = "scripted/model"
  return mock(SessionModel, {
    current: () => Effect.sync(() => current),
    providers: () => Effect.succeed([{ name: "scripted", isReady: true, models: ["scripted/model"] }]),
    switchTo: (model) => Effect.sync(() => void (current = model)),
    ask: (question) => Effect.sync(() => reply(question)),
  })
}
