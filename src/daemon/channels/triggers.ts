import * as Effect from "effect/Effect"
import type { Triggers } from "../../../layers/channels/desk/reception.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import type { Journal } from "../../../services/Journal.ts"
import { SopEngine } from "../../../services/SopEngine.ts"
import { SopStore } from "../../../services/SopStore.ts"
import { isTriggeredBy } from "../../actors/sop/triggers.ts"
import { asOperator } from "../../cli/operator.ts"

/** A message in a listed place starts the procedures that name its channel, with its speaker's rights there. */
export const sopTriggers = Effect.gen(function* () {
  const [store, engine, config] = [yield* SopStore, yield* SopEngine, yield* ConfigGeneration]
  const context = yield* Effect.context<ConfigGeneration | Journal>()
  const library = yield* Effect.cachedWithTTL(
    Effect.flatMap(config.current(), (generation) => store.folders(sopConfig.of(generation))),
    "2 seconds",
  )

  const triggers: Triggers = Effect.fnUntraced(function* ({ id, place, user, text }, principal) {
    const { channel, room, thread } = place
    const payload = JSON.stringify({ id, room, thread, user, text })
    const event = { type: "channel", channel, alias: room, payload } as const
    if (!(yield* library).some(({ sop }) => sop && isTriggeredBy(sop, event))) return undefined
    return asOperator(engine.fire(event), { ...principal, approvals: "unattended" }).pipe(
      Effect.flatMap(
        Effect.forEach(({ name, outcome }) =>
          outcome._tag === "Left" ? Effect.logWarning(`${name} did not start: ${outcome.left.message}`) : Effect.void,
        ),
      ),
      Effect.provide(context),
    )
  })
  return triggers
})
