import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { Plan, planNote, planText } from "../../services/Plan.ts"
import { SessionEvents } from "../../services/SessionEvents.ts"

export const layer: Layer.Layer<Plan, never, SessionEvents> = Layer.effect(
  Plan,
  Effect.map(SessionEvents, (events) =>
    Plan.of({
      set: (items) =>
        Effect.map(currentCaller, ({ notes, log, turnId = "" }) => {
          notes?.set(planNote, planText(items) || undefined)
          events.publish(log.id, turnId, { type: "plan", items })
        }),
    }),
  ),
)
