import { addUsage, noUsage, type Usage } from "./Message.ts"

/** What one reply of a model took. */
export interface Charge {
  readonly usage: Usage
  /** Absent when the price is unknown. */
  readonly costUsd?: number | undefined
  /** The session whose budget pays, when that is another. */
  readonly account?: string | undefined
}

export interface Spent extends Usage {
  /** The cost of the replies that had a price. */
  readonly pricedUsd: number
  /** The tokens of those that had none. */
  readonly unpricedTokens: number
}

export const nothingSpent: Spent = { ...noUsage, pricedUsd: 0, unpricedTokens: 0 }

export const tokensOf = (usage: Usage): number => usage.inputTokens + usage.outputTokens

export const spentOn = ({ usage, costUsd }: Charge): Spent => ({
  pricedUsd: costUsd ?? 0,
  unpricedTokens: costUsd === undefined ? tokensOf(usage) : 0,
  ...usage,
})

export const addSpent = (a: Spent, b: Spent): Spent => ({
  pricedUsd: a.pricedUsd + b.pricedUsd,
  unpricedTokens: a.unpricedTokens + b.unpricedTokens,
  ...addUsage(a, b),
})

/** The whole cost, or nothing when part of it is unknown. */
export const costOf = (spent: Spent): number | undefined => (spent.unpricedTokens > 0 ? undefined : spent.pricedUsd)
