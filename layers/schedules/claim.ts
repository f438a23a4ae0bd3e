import * as Effect from "effect/Effect"
import type { schedulerConfig } from "../../services/config/scheduler.ts"
import { type Schedule, timeIn } from "../../services/Scheduler.ts"
import type { Query } from "../stores/Database.ts"
import { enqueue, graceMs, isBusy, orderOf, recordSkip, saveSchedule, schedulesWhere } from "./rows.ts"
import { nextAfter } from "./when.ts"

export type Settings = ReturnType<typeof schedulerConfig.of>

const whyTooLate = (lateMs: number, { catch_up, max_late_secs }: Settings) => {
  if (lateMs <= graceMs) return undefined
  if (!catch_up) return "It fell due while nothing was running schedules, and catch-up is off."
  return lateMs > max_late_secs * 1000 ? `It would have been more than ${max_late_secs} s late.` : undefined
}

/** Moves a due schedule past its occurrence and queues the run, in one transaction. True if that run catches up. */
export const claimDue = Effect.fnUntraced(function* (
  query: Query,
  id: string,
  now: number,
  lateRunsBefore: number,
  settings: Settings,
) {
  const [schedule] = yield* schedulesWhere(query, "id = ? AND next_at <= ?", [id, now])
  if (!schedule) return false
  const { when, nextAt: due = now, expiresAt = Infinity } = schedule
  const isLate = now - due > graceMs
  const skip =
    (isLate && now > expiresAt ? "It expired while nothing was running schedules." : undefined) ??
    whyTooLate(now - due, settings) ??
    ((yield* isBusy(query, id)) ? "The run before it was still going." : undefined)
  const delay = isLate ? lateRunsBefore * settings.stagger_secs * 1000 : 0
  const wasDue = isLate ? `${timeIn(when.zone, due)} ${when.zone}` : undefined
  yield* skip
    ? recordSkip(query, id, due, skip)
    : enqueue(query, id, { ...orderOf(schedule, settings.timeout_secs), wasDue }, due, now + delay)
  const next = nextAfter(when, now, due)
  const nextAt = next !== undefined && next <= expiresAt ? next : undefined
  // One with no further occurrence is retired by its last run, if it gets one.
  const state: Schedule["state"] = nextAt !== undefined || !skip ? "active" : schedule.keep ? "paused" : "ended"
  yield* saveSchedule(query, { ...schedule, nextAt, state }, now)
  return isLate && !skip
})
