import * as Effect from "effect/Effect"
import type { Caller } from "../../services/Caller.ts"
import { budgetConfig } from "../../services/config/sessions.ts"
import type { Journal } from "../../services/Journal.ts"
import type { Model } from "../../services/Models.ts"
import type { Amount, Reservation, Reservations } from "../../services/Reservations.ts"
import { tokensOf } from "../../services/Spent.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { setupOf } from "../../services/Turn.ts"

/** Says why the model may not be asked again, if so. */
type Refusal = Effect.Effect<string | undefined, StoreError>

/** For one request at a time. */
export interface Budget {
  /** For a request that is part of a reserved one, as a summary is. */
  readonly check: (model: Model) => Refusal
  /** Sets aside what a request of this size may cost. It waits while those before it could use up the rest. */
  readonly reserve: (model: Model, chars: number) => Refusal
  readonly release: Effect.Effect<void>
}

/** Half of what is usual, so that dense text is covered too. */
const fewestCharsPerToken = 2
const unstatedOutputLimit = 32_000

/** Nothing when no budget is set, so that an ordinary step pays for no check. */
export const budgetOf = (
  journal: Journal["Type"],
  reservations: Reservations["Type"],
  { generation, notes, log }: Caller,
): Budget | undefined => {
  if (generation.values[budgetConfig.name] === undefined) return undefined
  const config = budgetConfig.of(generation)
  const account = setupOf(notes).account ?? log.id
  const limits = (
    [
      { name: "session", by: { account }, among: "account", usd: config.session_usd, tokens: config.session_tokens },
      { name: "daily", by: "today", among: "home", usd: config.daily_usd, tokens: config.daily_tokens },
    ] as const
  ).filter(({ usd, tokens }) => usd !== undefined || tokens !== undefined)
  const unpriced = (tokens: number) => (tokens * config.unpriced_usd_per_million) / 1e6
  let held: Reservation | undefined

  const judge = Effect.fnUntraced(function* (model: Model, own?: Reservation) {
    let mustWait = false
    for (const { name, by, among, usd = Infinity, tokens = Infinity } of limits) {
      const refused = (refusal: string) => ({ refusal, mustWait: false })
      if (usd < Infinity && !model.isPriced) {
        return refused(
          `budget.${name}_usd cannot be kept, since the price of ${model.name} or of a fallback is unknown. ` +
            `Set models.settings."PROVIDER/ID".price, or use budget.${name}_tokens.`,
        )
      }
      // In this order, a request that ends in between is counted twice and never missed.
      const ahead: Amount = own ? yield* own.ahead(among) : { tokens: 0, usd: 0 }
      const spent = yield* journal.spent(by)
      const [used, cost] = [tokensOf(spent), spent.pricedUsd + unpriced(spent.unpricedTokens)]
      if (used >= tokens) return refused(`${used} tokens are used, and budget.${name}_tokens is ${tokens}.`)
      if (cost >= usd) return refused(`$${cost.toFixed(2)} is spent, and budget.${name}_usd is ${usd}.`)
      mustWait ||= used + ahead.tokens >= tokens || cost + ahead.usd >= usd
    }
    return { refusal: undefined, mustWait }
  })

  return {
    check: (model) => Effect.map(judge(model), ({ refusal }) => refusal),
    reserve: Effect.fnUntraced(function* (model, chars) {
      const [input, output] = [chars / fewestCharsPerToken, model.outputLimit ?? unstatedOutputLimit]
      const amount = { tokens: input + output, usd: model.mostCostUsd?.(input, output) ?? unpriced(input + output) }
      yield* Effect.uninterruptible(Effect.map(reservations.add(account, amount), (added) => (held = added)))
      for (let waitMs = 20; ; waitMs = Math.min(waitMs * 1.5, 500)) {
        const { refusal, mustWait } = yield* judge(model, held)
        if (!mustWait) return refusal
        yield* Effect.sleep(waitMs)
      }
    }),
    release: Effect.suspend(() => {
      const release = held?.release ?? Effect.void
      held = undefined
      return Effect.uninterruptible(release)
    }),
  }
}
