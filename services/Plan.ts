import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

export interface PlanItem {
  readonly content: string
  readonly status: "pending" | "in_progress" | "completed"
  readonly priority?: "high" | "medium" | "low" | undefined
  /** What to show while it is in progress. */
  readonly activeForm?: string | undefined
}

export const planNote = "plan.text"

const marks = { pending: " ", in_progress: ">", completed: "x" }

export const planText = (items: ReadonlyArray<PlanItem>): string =>
  items.map(({ status, content }) => `[${marks[status]}] ${content}`).join("\n")

/** The current conversation's list of tasks. */
export class Plan extends Context.Tag("chela/Plan")<
  Plan,
  {
    /** Replaces the list, and tells whoever follows the turn. */
    readonly set: (items: ReadonlyArray<PlanItem>) => Effect.Effect<void>
  }
>() {
  static readonly serviceKind = "host"
}
