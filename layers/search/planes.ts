import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import type { Query } from "../stores/Database.ts"

/** Each plane has its own run of row positions, so no query, ranking or statistic ever reads another's rows. */
export interface Plane {
  readonly first: number
  readonly last: number
}

const span = 2 ** 32
const planeAt = (id: number): Plane => ({ first: id * span, last: (id + 1) * span - 1 })

/** Reads find nothing in it, and nothing is ever written to it. */
export const emptyPlane = planeAt(0)

/** A condition with its values. */
export interface Where {
  readonly sql: string
  readonly values: ReadonlyArray<unknown>
}

/** Joins the conditions whose value is given. */
export const where = (...conditions: ReadonlyArray<readonly [sql: string, value: unknown]>): Where | undefined => {
  const given = conditions.filter(([, value]) => value !== undefined)
  return given.length === 0
    ? undefined
    : { sql: given.map(([sql]) => sql).join(" AND "), values: given.map(([, value]) => value) }
}

/** As JSON, so that no two callers' names can spell the same plane. */
export const callersPlaneName: Effect.Effect<string> = Effect.map(currentCaller, ({ owner, audience, plane }) =>
  JSON.stringify([owner, audience, plane ?? ""]),
)

/** A transaction runs in the store's fiber, so it is told beforehand whom it writes for. */
export const currentWriter = Effect.all({
  planeName: callersPlaneName,
  session: Effect.map(currentCaller, ({ log }) => log.id),
  now: Clock.currentTimeMillis,
})
export type Writer = Effect.Effect.Success<typeof currentWriter>

export const planesOf = (table: string) => {
  const find = (query: Query, name: string) =>
    Effect.map(query<{ id: number }>(`SELECT id FROM ${table}_planes WHERE name = ?`, [name]), ([row]) =>
      row ? planeAt(row.id) : emptyPlane,
    )

  return {
    table: `CREATE TABLE ${table}_planes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, used BIGINT NOT NULL)`,
    find,
    /** The caller's plane. */
    current: (query: Query) => Effect.flatMap(callersPlaneName, (name) => find(query, name)),
    /** The first of `count` positions that the plane has never used. Creates the plane if need be. */
    reserve: (query: Query, name: string, count: number) =>
      query<{ id: number; used: number }>(
        `INSERT INTO ${table}_planes VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM ${table}_planes), ?, ?)
         ON CONFLICT (name) DO UPDATE SET used = ${table}_planes.used + excluded.used RETURNING id, used`,
        [name, count],
      ).pipe(
        Effect.flatMap(([row]) => Effect.orDie(Effect.fromNullable(row))),
        Effect.map(({ id, used }) => ({ plane: planeAt(id), position: id * span + used - count + 1 })),
      ),
  }
}
