import * as Effect from "effect/Effect"
import type { Query } from "../stores/Database.ts"
import { dialect } from "./dialect.ts"
import type { Plane, Where } from "./planes.ts"

export interface Scope {
  readonly query: Query
  readonly table: string
  readonly plane: Plane
  readonly filter?: Where | undefined
}

/** Bounds the work of a search, however large the plane. */
const positionsPerSearch = 8000
const mostTerms = 24

const matching = ({ query, table, plane, filter }: Scope, groups: ReadonlyArray<ReadonlyArray<string>>, most: number) =>
  query<{ positions: string }>(dialect.matching(table, filter?.sql), [
    dialect.match(groups),
    plane.first,
    plane.last,
    ...(filter?.values ?? []),
    most,
  ]).pipe(Effect.map(([row]): ReadonlyArray<number> => JSON.parse(row?.positions ?? "[]")))

const rarity = (holders: number, rows: number) => Math.log(1 + (Math.max(rows - holders, 0) + 0.5) / (holders + 0.5))

/** The weight of each term that occurs, and the rows that hold the most weight. */
export const candidates = Effect.fnUntraced(function* (scope: Scope, terms: ReadonlyArray<string>, wanted: number) {
  const { query, table, plane } = scope
  const [newest] = yield* query<{ position: number }>(
    `SELECT position FROM ${table} WHERE position BETWEEN ? AND ? ORDER BY position DESC LIMIT 1`,
    [plane.first, plane.last],
  )
  const end = newest?.position ?? plane.first
  const rows = end - plane.first
  const most = Math.max(wanted, Math.floor(positionsPerSearch / Math.max(terms.length, 4)))

  const looked = yield* Effect.forEach(terms, (term) =>
    Effect.map(matching(scope, [[term]], most), (positions) => {
      const isCommon = positions.length === most
      // A common term is read only in the latest rows, and is taken to be as frequent in the rest.
      const holders = isCommon ? (most * rows) / (end - (positions.at(-1) ?? end) + 1) : positions.length
      return { term, positions, isCommon, weight: rarity(holders, rows) }
    }),
  )
  const found = looked
    .filter(({ positions }) => positions.length > 0)
    .toSorted((a, b) => b.weight - a.weight)
    .slice(0, mostTerms)

  // Keyed by offset in the plane: small integers hash faster.
  const held = new Map<number, number>()
  const credit = (position: number, weight: number) =>
    held.set(position - plane.first, (held.get(position - plane.first) ?? 0) + weight)
  for (const [rank, { term, positions, isCommon, weight }] of found.entries()) {
    for (const position of positions) credit(position, weight)
    const partners = found.filter((_, other) => other !== rank).slice(0, 3)
    if (!isCommon || partners.length === 0 || rank >= 8) continue
    // In older rows it matters only beside one of the query's rarest terms.
    const older = { ...scope, plane: { ...plane, last: (positions.at(-1) ?? 0) - 1 } }
    const beside = partners.filter((each) => !each.isCommon)
    const groups = beside.length > 0 ? [beside.map((each) => each.term)] : partners.map((each) => [each.term])
    for (const position of yield* matching(older, [[term], ...groups], most)) credit(position, weight)
  }

  const floor = Float64Array.from(held.values()).toSorted().at(-wanted) ?? 0
  const best: Array<readonly [number, number]> = []
  for (const entry of held) if (entry[1] >= floor) best.push(entry)
  return {
    weights: new Map(found.map(({ term, weight }) => [term, weight])),
    /** What a term that is nowhere would weigh. */
    unseenWeight: rarity(1, rows),
    positions: best
      .toSorted((a, b) => b[1] - a[1] || b[0] - a[0])
      .slice(0, wanted)
      .map(([offset]) => plane.first + offset),
  }
})
