import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Approvals } from "../services/Approvals.ts"

/** With nobody to ask, every prompt is a denial. */
export const layer: Layer.Layer<Approvals> = Layer.succeed(Approvals, {
  ask: () => Effect.succeed({ answer: "nobody" }),
})
