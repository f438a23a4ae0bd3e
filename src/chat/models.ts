import * as Effect from "effect/Effect"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { type ModelChoice, Models } from "../../services/Models.ts"

/** The model that a choice leads to, if it can be used. */
export const describeModel = Effect.fnUntraced(function* (choice: ModelChoice) {
  const { name, contextWindow } = yield* (yield* Models).resolve(choice, yield* (yield* ConfigGeneration).current())
  return { name, contextWindow }
})

/** Those that the config names or that a provider offers by default, where there is a key. */
export const readyModels = Effect.gen(function* () {
  const providers = yield* (yield* Models).providers(yield* (yield* ConfigGeneration).current())
  return providers.flatMap(({ isReady, models }) => (isReady ? models : []))
})
