import * as Effect from "effect/Effect"
import type { As } from "../../services/Agent.ts"
import { withCaller } from "../../services/Caller.ts"
import { underPosture } from "../../services/config/security.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { newId } from "../../services/Id.ts"
import { Journal } from "../../services/Journal.ts"

/** Lets a command use services that act for a caller. Whoever can run it holds the home, so no policy applies. */
export const asOperator = <A, E, R>(effect: Effect.Effect<A, E, R>, as: As) =>
  Effect.gen(function* () {
    const generation = yield* (yield* ConfigGeneration).current()
    const { owner = "local", approvals = "unattended" } = as
    const principal = underPosture({ ...as, owner, approvals, audience: as.audience ?? "personal" }, generation)
    const { audience } = principal
    const { log } = yield* (yield* Journal).open({ id: newId("c"), kind: "calls", owner, audience, title: "command" })
    return yield* withCaller(effect, { ...principal, log, generation })
  }).pipe(Effect.scoped)
