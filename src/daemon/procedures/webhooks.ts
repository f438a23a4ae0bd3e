import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Outcome } from "../../../layers/schedules/perform.ts"
import type { Order } from "../../../layers/schedules/rows.ts"
import { routePath } from "../../../services/Webhooks.ts"
import { launch, triggersAny } from "./launch.ts"

/** Gives an accepted delivery to the procedures that name its route, if any do. It waits for none of their steps. */
export const toProcedures = Effect.fnUntraced(
  function* (run: string, { hook, attachment, principal, timeoutSecs }: Order) {
    if (!hook) return undefined
    const payload = attachment?.slice(hook.payloadAt)
    const event = { type: "webhook", path: routePath(hook.route), payload, key: run } as const
    if (!(yield* triggersAny(event))) return undefined
    const fired = yield* launch(event, principal, timeoutSecs * 1000)
    const lines = fired.map(({ name, outcome }) =>
      Either.match(outcome, { onLeft: ({ message }) => message, onRight: ({ id }) => `Started run ${id} of ${name}.` }),
    )
    const state = fired.every(({ outcome }) => Either.isRight(outcome)) ? "ok" : "failed"
    return { state, output: lines.join("\n") } satisfies Outcome
  },
  Effect.catchAll(({ message }) => Effect.succeed<Outcome>({ state: "failed", output: message, isPassing: true })),
)
