import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as FiberSet from "effect/FiberSet"
import { Actors } from "../../services/Actors.ts"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Database } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { afterFailureMs, FallDue, Perform, registerSchedules, type RunOptions, ScheduleActor } from "./actor.ts"
import { makeBell } from "./bell.ts"
import { graceMs, runsAtWork } from "./rows.ts"
import { storeOf } from "./tables.ts"
import { tidy } from "./tidy.ts"

/** Timers stand still while a machine sleeps, so the clock is read again at least this often. */
const longestSleepMs = 60_000
const tidyEveryMs = 3_600_000

export interface ServeOptions<R> extends RunOptions {
  /** Erases a session whose run has left the history. */
  readonly forget: (session: string) => Effect.Effect<unknown, unknown, R>
}

interface Due {
  readonly id: string
  readonly next_at: number
}

/**
 * Hosts the schedules' actors, and tells each when it has work, until it is interrupted. It decides nothing itself, so
 * any number of processes may do so.
 */
export const serve = Effect.fnUntraced(function* <R>({ forget, ...options }: ServeOptions<R>) {
  const store = storeOf(yield* Database)
  const actors = yield* Actors
  const presence = yield* Presence
  const config = yield* ConfigGeneration
  const { latch, listen } = yield* makeBell
  const close = yield* registerSchedules(options)
  const working = yield* FiberMap.make<string>()
  const tidying = yield* FiberMap.make<string>()
  const announcing = yield* FiberSet.make()
  const announced = new Set<string>()
  let tidiedAt = -Infinity

  const earliest = (table: string, column: string, after: number) =>
    Effect.map(
      store.read<{ at: number | null }>(`SELECT MIN(${column}) AS at FROM ${table} WHERE ${column} > ?`, [after]),
      ([row]) => row?.at ?? Infinity,
    )

  /** After a failure it waits, or it would spin. */
  const waitOut = (what: string) => (error: { readonly message: string }) =>
    Effect.andThen(Effect.logError(`${what}: ${error.message}`), Effect.sleep(afterFailureMs))

  /** Those that are late are told one by one, since each starts after those before it. */
  const announce = (due: ReadonlyArray<Due>, now: number) => {
    const tell = (lateRunsBefore: number, { id }: Due) =>
      Effect.map(actors.ask(ScheduleActor, id, new FallDue({ now, lateRunsBefore })), (isLate) => {
        announced.delete(id)
        latch.unsafeOpen()
        return lateRunsBefore + Number(isLate)
      }).pipe(
        Effect.catchAll((error) =>
          FiberSet.run(
            announcing,
            Effect.andThen(waitOut(`Schedule ${id}`)(error), () => announced.delete(id)),
          ).pipe(Effect.as(lateRunsBefore)),
        ),
      )
    for (const { id } of due) announced.add(id)
    const [onTime, late] = Arr.partition(due, ({ next_at }) => now - next_at > graceMs)
    const both = [
      Effect.reduce(late, 0, tell),
      Effect.forEach(onTime, (each) => tell(0, each), { concurrency: 256 }),
    ] as const
    return FiberSet.run(announcing, Effect.all(both, { concurrency: 2 }))
  }

  const start = Effect.fnUntraced(function* (source: string, run: string, now: number) {
    const performed = Effect.catchAll(
      actors.ask(ScheduleActor, source, new Perform({ run, now })),
      waitOut(`Run ${run}`),
    )
    const fiber = yield* FiberMap.run(working, run, performed)
    fiber.addObserver(() => latch.unsafeOpen())
  })

  const look = Effect.gen(function* () {
    latch.unsafeClose()
    const settings = schedulerConfig.of(yield* config.current())
    const now = yield* Clock.currentTimeMillis
    if (settings.enabled) {
      const due = yield* store.read<Due>("SELECT id, next_at FROM schedules WHERE next_at <= ? ORDER BY next_at", [now])
      const untold = due.filter(({ id }) => !announced.has(id))
      if (untold.length > 0) yield* announce(untold, now)
    }
    const open = yield* store.read<{ id: string; source: string }>(
      "SELECT id, source FROM errands WHERE act_at <= ? ORDER BY act_at LIMIT ?",
      [now, settings.max_concurrent + 100],
    )
    const taken = new Set([...(yield* runsAtWork(store.read, presence)), ...Array.from(working, ([id]) => id)])
    const room = Math.max(0, settings.max_concurrent - taken.size)
    for (const { id, source } of open.filter((run) => !taken.has(run.id)).slice(0, room)) yield* start(source, id, now)
    if (now - tidiedAt >= tidyEveryMs) {
      tidiedAt = now
      yield* FiberMap.run(tidying, "", Effect.ignoreLogged(tidy(store, now, settings, forget)), { onlyIfMissing: true })
    }
    const next = Math.min(yield* earliest("schedules", "next_at", now), yield* earliest("errands", "act_at", now))
    yield* Effect.timeoutOption(latch.await, Math.min(next - (yield* Clock.currentTimeMillis), longestSleepMs))
  })

  yield* listen
  return yield* Effect.ensuring(Effect.forever(look), close)
})
