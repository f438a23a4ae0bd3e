import * as Effect from "effect/Effect"
import { type Caller, chatOf } from "../../services/Caller.ts"
import type { Errand } from "../../services/Errand.ts"
import { type Audience, outranks, type Principal, principalOf } from "../../services/Principal.ts"
import { ScheduleError } from "../../services/Scheduler.ts"

export const refuse = (message: string): ScheduleError => new ScheduleError({ message })

/** A caller under an agent profile or in a plane sees only what was made there. */
export const maySee = (caller: Principal, { owner, audience, plane, agent }: Principal): boolean =>
  owner === caller.owner &&
  !outranks(audience, caller.audience) &&
  plane === caller.plane &&
  (caller.agent ?? agent) === agent

/** What a run reads may come from a stranger, so it posts only where its result goes. */
export const confined = <E extends Errand>(errand: E): E => {
  const { destination: to, principal } = errand
  return { ...errand, principal: { ...principal, postsTo: to && "channel" in to ? [`${to.channel}:${to.to}`] : [] } }
}

/** The rights of what this caller leaves to be done later: its own or lower, and nothing approved in advance. */
export const delegated = (
  caller: Caller,
  id: string,
  audience: Audience = caller.audience,
): Effect.Effect<Pick<Errand, "principal" | "alert">, ScheduleError> => {
  if (outranks(audience, caller.audience)) return refuse(`The audience must be ${caller.audience} or lower.`)
  const own: Principal = { ...principalOf(caller), approvals: "unattended" }
  const conversation = caller.notes && chatOf(caller)
  // A conversation's folder and grants are not for a lower audience.
  const chat = (audience === caller.audience && conversation) || id
  return Effect.succeed({
    principal: { ...own, audience, chat },
    alert: conversation === undefined ? undefined : { session: conversation, principal: own },
  })
}
