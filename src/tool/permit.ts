import * as Effect from "effect/Effect"
import type { Approvals } from "../../services/Approvals.ts"
import type { Caller } from "../../services/Caller.ts"
import type { Policy } from "../../services/Policy.ts"
import { denied, type Resolved, type Stopped } from "./resolve.ts"

export interface Permit {
  readonly authority: string
  readonly clears: ReadonlySet<string>
}

/** The pipeline's authorise and approve steps. */
export const makePermit = (policy: Policy["Type"], approvals: Approvals["Type"]) =>
  Effect.fnUntraced(function* (
    { spec, input, call }: Resolved,
    callId: string,
    caller: Caller,
  ): Effect.fn.Return<Permit, Stopped> {
    const decision = yield* policy.authorise(spec, call)
    if (decision.verdict === "deny") return yield* Effect.fail(denied(decision.reason, `Denied: ${decision.reason}`))
    const { reason, clears } = decision
    if (decision.verdict === "allow") return { authority: reason, clears }
    if (caller.approvals === "yes") return { authority: `approved in advance by ${caller.owner}`, clears }

    const { owner, audience } = caller
    const request = {
      sessionId: caller.log.id,
      callId,
      owner,
      audience,
      tool: spec.name,
      input,
      reason,
      scopes: decision.scopes,
    }
    const ask = Effect.suspend(() => approvals.ask(request))
    const reply = caller.approvals === "ask" ? yield* caller.park?.(request, ask) ?? ask : undefined
    if (reply === undefined || reply.answer === "nobody") {
      const error = `Denied: this needs approval, and nobody is there to give it. ${reason}\nMissing grant: ${decision.grant}`
      return yield* Effect.fail(denied(`nobody to ask; needs ${decision.grant}`, error))
    }
    if (reply.answer === "deny") {
      const error = "The user denied this call. Do not work around it: stop, and ask what they want instead."
      return yield* Effect.fail(denied(`denied by ${reply.by}`, error))
    }
    const scope = reply.scope !== undefined && decision.scopes.includes(reply.scope) ? reply.scope : "once"
    if (scope !== "once") yield* decision.remember(scope)
    return { authority: `approved by ${reply.by} (${scope})`, clears }
  })
