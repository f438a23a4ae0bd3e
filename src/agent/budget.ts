import * as Effect from "effect/Effect"
import type { Caller } from "../../services/Caller.ts"
import { budgetConfig } from "../../services/config/sessions.ts"
import type { Journal, SpentBy } from "../../services/Journal.ts"
import type { Model } from "../../services/Models.ts"
import { tokensOf } from "../../services/Spent.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { setupOf } from "../../services/Turn.ts"

/** Says why the model may not be asked again, if so. */
export type BudgetCheck = (model: Model) => Effect.Effect<string | undefined, StoreError>

/** Nothing when no budget is set, so that an ordinary step pays for no check. */
export const budgetOf = (journal: Journal["Type"], { generation, notes, log }: Caller): BudgetCheck | undefined => {
  if (generation.values[budgetConfig.name] === undefined) return undefined
  const config = budgetConfig.of(generation)
  const account: SpentBy = { account: setupOf(notes).account ?? log.id }
  const limits = [
    { name: "session", by: account, usd: config.session_usd, tokens: config.session_tokens },
    { name: "daily", by: "today" as const, usd: config.daily_usd, tokens: config.daily_tokens },
  ].filter(({ usd, tokens }) => usd !== undefined || tokens !== undefined)

  return Effect.fnUntraced(function* (model) {
    for (const { name, by, usd, tokens = Infinity } of limits) {
      if (usd !== undefined && !model.isPriced) {
        return (
          `budget.${name}_usd cannot be kept, since the price of ${model.name} or of a fallback is unknown. ` +
          `Set models.settings."PROVIDER/ID".price, or use budget.${name}_tokens.`
        )
      }
      const spent = yield* journal.spent(by)
      if (tokensOf(spent) >= tokens)
        return `${tokensOf(spent)} tokens are used, and budget.${name}_tokens is ${tokens}.`
      const cost = spent.pricedUsd + (spent.unpricedTokens * config.unpriced_usd_per_million) / 1e6
      if (usd !== undefined && cost >= usd) return `$${cost.toFixed(2)} is spent, and budget.${name}_usd is ${usd}.`
    }
    return undefined
  })
}
