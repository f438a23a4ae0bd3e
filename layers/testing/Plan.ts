import * as Effect from "effect/Effect"
import { Plan, type PlanItem } from "../../services/Plan.ts"
import { mock } from "./mock.ts"

export const mockPlan = () => {
  /** Each list that was set, in order. */
  const plans: Array<ReadonlyArray<PlanItem>> = []
  return { plans, ...mock(Plan, { set: (items) => Effect.sync(() => void plans.push(items)) }) }
}
