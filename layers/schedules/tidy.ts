import * as Effect from "effect/Effect"
import type { Store } from "../stores/Database.ts"
import type { Settings } from "./claim.ts"
import { callsSessionOf } from "./rows.ts"

const expired = "SELECT id FROM schedules WHERE state = 'ended' AND changed_at < ?"

const pastKeeping = `SELECT id FROM (
    SELECT id, source, due_at, act_at, ROW_NUMBER() OVER (PARTITION BY source ORDER BY due_at DESC) AS place FROM errands
  ) AS ranked WHERE act_at IS NULL AND (place > ? OR source IN (${expired}) OR (due_at < ?
    AND source NOT IN (SELECT id FROM schedules) AND source NOT IN (SELECT 'webhook:' || name FROM webhooks)))`

/** Drops the runs that are past the history's length or age, with their sessions, and then the schedules that ended. */
export const tidy = Effect.fnUntraced(function* <R>(
  store: Store,
  now: number,
  { history, retention_secs }: Settings,
  forget: (session: string) => Effect.Effect<unknown, unknown, R>,
) {
  const horizon = now - retention_secs * 1000
  for (const { id } of yield* store.read<{ id: string }>(pastKeeping, [history, horizon, horizon])) {
    for (const session of [id, callsSessionOf(id)]) yield* Effect.ignore(forget(session))
    yield* store.write((query) => query("DELETE FROM errands WHERE id = ?", [id]), { sync: false })
  }
  yield* store.write((query) => query(`DELETE FROM schedules WHERE id IN (${expired})`, [horizon]), { sync: false })
})
