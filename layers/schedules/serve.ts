import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Database } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { makeBell } from "./bell.ts"
import type { Instead } from "./runner.ts"
import { storeOf } from "./tables.ts"
import { tidy } from "./tidy.ts"

/** Timers stand still while a machine sleeps, so the clock is read again at least this often. */
const longestSleepMs = 60_000
const tidyEveryMs = 3_600_000

export interface ServeOptions<R> {
  /** Wraps each run, as for a drain. */
  readonly around?: <A, E, R2>(run: Effect.Effect<A, E, R2>) => Effect.Effect<A, E, R2>
  readonly instead?: Instead
  /** Erases a session whose run has left the history. */
  readonly forget: (session: string) => Effect.Effect<unknown, unknown, R>
}

/** Runs schedules and accepted webhooks until it is interrupted. Runs in progress last until the scope closes. */
export const serve = Effect.fnUntraced(function* <R>({ around = (run) => run, instead, forget }: ServeOptions<R>) {
  const store = storeOf(yield* Database)
  const presence = yield* Presence
  const config = yield* ConfigGeneration
  const { latch, listen } = yield* makeBell
  const working = yield* FiberMap.make<string>()
  const tidying = yield* FiberMap.make<string>()
  // A home with no schedule never loads the rest.
  const runner = yield* Effect.cached(
    Effect.flatMap(
      Effect.promise(() => import("./runner.ts")),
      ({ makeRunner }) => makeRunner(instead),
    ),
  )
  let tidiedAt = -Infinity

  const earliest = (table: string, column: string, after: number) =>
    Effect.map(
      store.read<{ at: number | null }>(`SELECT MIN(${column}) AS at FROM ${table} WHERE ${column} > ?`, [after]),
      ([row]) => row?.at ?? Infinity,
    )

  const start = Effect.fnUntraced(function* (id: string) {
    // After a failure of the store it waits for the next look, or it would spin.
    const work = Effect.matchCauseEffect(around((yield* runner)(id)), {
      onFailure: (cause) =>
        Effect.andThen(Effect.logError(`Run ${id} could not be recorded.`, cause), Effect.sleep(longestSleepMs)),
      onSuccess: () => Effect.void,
    })
    const fiber = yield* FiberMap.run(working, id, work)
    fiber.addObserver(() => latch.unsafeOpen())
  })

  const look = Effect.gen(function* () {
    latch.unsafeClose()
    const settings = schedulerConfig.of(yield* config.current())
    const now = yield* Clock.currentTimeMillis
    if (settings.enabled && (yield* earliest("schedules", "next_at", 0)) <= now) {
      const { claimDue } = yield* Effect.promise(() => import("./claim.ts"))
      yield* store.write((query) => claimDue(query, now, settings))
    }
    const sql = "SELECT id, holder FROM errands WHERE act_at <= ? ORDER BY act_at LIMIT ?"
    const open = yield* store.read<{ id: string; holder: string | null }>(sql, [now, settings.max_concurrent + 100])
    for (const { id, holder } of open) {
      if ((yield* FiberMap.size(working)) >= settings.max_concurrent) break
      if (!FiberMap.unsafeHas(working, id) && (holder === null || !(yield* presence.isAlive(holder)))) yield* start(id)
    }
    if (now - tidiedAt >= tidyEveryMs) {
      tidiedAt = now
      yield* FiberMap.run(tidying, "", Effect.ignoreLogged(tidy(store, now, settings, forget)), { onlyIfMissing: true })
    }
    const next = Math.min(yield* earliest("schedules", "next_at", now), yield* earliest("errands", "act_at", now))
    yield* Effect.timeoutOption(latch.await, Math.min(next - (yield* Clock.currentTimeMillis), longestSleepMs))
  })

  yield* listen
  return yield* Effect.forever(look)
})
