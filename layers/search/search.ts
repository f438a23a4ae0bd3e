import * as Effect from "effect/Effect"
import { candidates, type Scope } from "./candidates.ts"
import { dialect } from "./dialect.ts"
import { indexTerms, queryTerms } from "./terms.ts"

/** The value of a row's `terms` column. The spaces at its ends let a term be found as a substring. */
export const termsColumn = (...texts: ReadonlyArray<string>): string => ` ${indexTerms(texts.join("\n")).join(" ")} `

export interface Ranked {
  readonly position: number
  /** From 0 to 1: how much of the query the row answers. */
  readonly score: number
}

interface Row {
  readonly position: number
  readonly terms: string
  readonly session: string
  readonly wanted: number
}

const saturation = 1.2
const lengthPenalty = 0.3
/** What a term that the row lacks is worth in a row saved this many places away in the same session. */
const neighbours = [
  [-1, 0.6],
  [1, 0.3],
  [-2, 0.3],
  [2, 0.3],
] as const

const occurrences = (terms: string, padded: string) => {
  let count = 0
  for (let at = terms.indexOf(padded); at >= 0; at = terms.indexOf(padded, at + 1)) count++
  return count
}

/** BM25 in which rows saved one after another lend each other context. Every result holds a term of the query. */
export const search = Effect.fnUntraced(function* (scope: Scope, text: string, limit: number) {
  const { telling, filler } = queryTerms(text)
  const terms = telling.length > 0 ? telling : filler
  const { weights, unseenWeight, positions } = yield* candidates(scope, terms, Math.max(50, limit * 2))
  if (positions.length === 0) return []

  const nearby = new Set(positions.flatMap((at) => [at, ...neighbours.map(([offset]) => at + offset)]))
  const { query, table, plane, filter } = scope
  const rows = yield* query<Row>(
    dialect.atPositions(
      `SELECT position, terms, session, CASE WHEN ${filter?.sql ?? "TRUE"} THEN 1 ELSE 0 END AS wanted FROM ${table}`,
    ),
    [...(filter?.values ?? []), JSON.stringify([...nearby].filter((at) => at > plane.first && at <= plane.last))],
  )

  const usualLength = rows.reduce((sum, row) => sum + row.terms.length, 0) / rows.length
  const weighted = Array.from(weights, ([term, weight]) => ({ padded: ` ${term} `, weight }))
  const gainsOf = (row: Row) => {
    const damping = saturation * (1 - lengthPenalty + (lengthPenalty * row.terms.length) / usualLength)
    return weighted.map(({ padded, weight }) => {
      const count = occurrences(row.terms, padded)
      return (weight * count * (saturation + 1)) / (count + damping)
    })
  }
  const scored = new Map(rows.map((row) => [row.position, { row, gains: gainsOf(row) }]))
  const whole = weighted.reduce((sum, { weight }) => sum + weight, (terms.length - weights.size) * unseenWeight)

  const ranked: Array<Ranked> = []
  for (const { row, gains } of scored.values()) {
    if (!row.wanted || !gains.some((gain) => gain > 0)) continue
    const best = [...gains]
    for (const [offset, share] of neighbours) {
      const other = scored.get(row.position + offset)
      if (other?.row.session !== row.session) continue
      for (const [i, gain] of other.gains.entries()) best[i] = Math.max(best[i] ?? 0, share * gain)
    }
    ranked.push({ position: row.position, score: best.reduce((sum, gain) => sum + gain) / whole })
  }
  const top = ranked.toSorted((a, b) => b.score - a.score || b.position - a.position).slice(0, limit)
  const scale = Math.max(1, top[0]?.score ?? 1)
  return top.map(({ position, score }): Ranked => ({ position, score: score / scale }))
})
