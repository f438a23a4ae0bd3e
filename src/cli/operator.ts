import * as Effect from "effect/Effect"
import type { As } from "../../services/Agent.ts"
import { withCaller } from "../../services/Caller.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { newId } from "../../services/Id.ts"
import { Journal } from "../../services/Journal.ts"

/** Lets a command use services that act for a caller. Whoever can run it holds the home, so no policy applies. */
export const asOperator = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  { owner = "local", audience = "personal", plane }: Pick<As, "owner" | "audience" | "plane">,
) =>
  Effect.gen(function* () {
    const { log } = yield* (yield* Journal).open({ id: newId("c"), kind: "calls", owner, audience, title: "command" })
    const generation = yield* (yield* ConfigGeneration).current()
    return yield* withCaller(effect, { owner, audience, plane, approvals: "unattended", log, generation })
  }).pipe(Effect.scoped)
