import * as Effect from "effect/Effect"
import { type ApprovalAnswer, type ApprovalRequest, Approvals, type GrantScope } from "../../services/Approvals.ts"
import { mock } from "./mock.ts"

/** Gives these answers in turn: a scope approves with it. After the last, nobody is there. */
export const mockApprovals = (answers: ReadonlyArray<GrantScope | "deny"> = []) => {
  const requests: Array<ApprovalRequest> = []
  const ask = (request: ApprovalRequest) =>
    Effect.sync((): ApprovalAnswer => {
      const next = answers[requests.push(request) - 1]
      if (next === undefined) return { answer: "nobody" }
      return next === "deny" ? { answer: "deny", by: "tester" } : { answer: "approve", by: "tester", scope: next }
    })
  return { requests, ...mock(Approvals, { ask }) }
}
