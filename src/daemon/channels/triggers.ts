import * as Effect from "effect/Effect"
import type { Triggers } from "../../../layers/channels/desk/reception.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { SopStore } from "../../../services/SopStore.ts"
import { isTriggeredBy } from "../../actors/sop/triggers.ts"
import { launch } from "../procedures/launch.ts"

/** A message in a listed place starts the procedures that name its channel, with its speaker's rights there. */
export const sopTriggers = Effect.gen(function* () {
  const [store, config] = [yield* SopStore, yield* ConfigGeneration]
  const context = yield* Effect.context<Effect.Effect.Context<ReturnType<typeof launch>>>()
  const library = yield* Effect.cachedWithTTL(
    Effect.flatMap(config.current(), (generation) => store.folders(sopConfig.of(generation))),
    "2 seconds",
  )

  const triggers: Triggers = Effect.fnUntraced(function* ({ id, place, user, text }, principal) {
    const { channel, room, thread } = place
    const payload = JSON.stringify({ id, room, thread, user, text })
    const event = { type: "channel", channel, alias: room, payload, key: `${channel} ${room} ${id}` } as const
    if (!(yield* library).some(({ sop }) => sop && isTriggeredBy(sop, event))) return undefined
    return Effect.provide(launch(event, principal, "5 minutes"), context)
  })
  return triggers
})
