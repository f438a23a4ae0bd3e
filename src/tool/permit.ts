import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Approvals } from "../../services/Approvals.ts"
import type { Caller } from "../../services/Caller.ts"
import type { Decision, Policy } from "../../services/Policy.ts"
import type { PreparedCall } from "../../services/ToolCalls.ts"
import { nobodyToAsk } from "../../services/unattended.ts"
import { denied, type Resolved, type Stopped } from "./resolve.ts"

export interface Permit {
  readonly call: PreparedCall
  readonly authority: string
  readonly clears: ReadonlySet<string>
}

type Verdict = Either.Either<Permit, Stopped>

/** The pipeline's authorise and approve steps. */
export const makePermit = (policy: Policy["Type"], approvals: Approvals["Type"]) => {
  const approve = Effect.fnUntraced(function* (
    { spec, input, call }: Resolved,
    decision: Extract<Decision, { readonly verdict: "ask" }>,
    callId: string,
    caller: Caller,
  ): Effect.fn.Return<Verdict> {
    const { reason, clears } = decision
    if (caller.approvals === "yes")
      return Either.right({ call, authority: `approved in advance by ${caller.owner}`, clears })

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
      return Either.left(denied(nobodyToAsk + decision.grant, error))
    }
    if (reply.answer === "deny") {
      const error = "The user denied this call. Do not work around it: stop, and ask what they want instead."
      return Either.left(denied(`denied by ${reply.by}`, error))
    }
    const scope = reply.scope !== undefined && decision.scopes.includes(reply.scope) ? reply.scope : "once"
    if (scope !== "once") yield* decision.remember(scope)
    return Either.right({ call, authority: `approved by ${reply.by} (${scope})`, clears })
  })

  return (resolved: Resolved, callId: string, caller: Caller): Effect.Effect<Verdict> =>
    Effect.flatMap(policy.authorise(resolved.spec, resolved.call), (decision) => {
      if (decision.verdict === "ask") return approve(resolved, decision, callId, caller)
      return Effect.succeed(
        decision.verdict === "allow"
          ? Either.right({ call: resolved.call, authority: decision.reason, clears: decision.clears })
          : Either.left(denied(decision.reason, `Denied: ${decision.reason}`)),
      )
    })
}
