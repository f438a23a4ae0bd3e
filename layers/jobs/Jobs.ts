import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Runtime from "effect/Runtime"
import * as Schedule from "effect/Schedule"
import { type Caller, chatOf, currentCaller } from "../../services/Caller.ts"
import { jobsConfig } from "../../services/config/jobs.ts"
import { newId } from "../../services/Id.ts"
import { hasEnded, JobError, Jobs, noSuchJob, notInConversation, type Submission } from "../../services/Jobs.ts"
import { principalOf } from "../../services/Principal.ts"
import { Redactor } from "../../services/Redactor.ts"
import { lastChars } from "../../services/text.ts"
import { afterCommand } from "../../services/unattended.ts"
import { Presence } from "../stores/Presence.ts"
import { startChores } from "./chores.ts"
import { openLog, readLog } from "./log.ts"
import { makeRecords } from "./records.ts"
import { type Live, makeRunner } from "./runner.ts"
import type { JobRow } from "./store.ts"

const pollMs = 250
const cancelWithinMs = 15_000

const watching = <A, E>(job: Live, wait: Effect.Effect<A, E>) =>
  Effect.acquireUseRelease(
    Effect.sync(() => job.watchers++),
    () => wait,
    () => Effect.sync(() => job.watchers--),
  )

const make = Effect.gen(function* () {
  const presence = yield* Presence
  const { redact } = yield* Redactor
  const records = yield* makeRecords
  const { store, view, logOf, recover } = records
  const { live, enlist, isDue, run, stopAll } = makeRunner(records)
  const fork = Runtime.runFork(yield* Effect.runtime())
  yield* Effect.addFinalizer(() => stopAll)

  const startLooking = yield* startChores(records, live)

  const own = Effect.fnUntraced(function* (id: string) {
    const row = yield* store.find(id)
    if (row?.session !== chatOf(yield* currentCaller)) return yield* noSuchJob(id)
    if (hasEnded(row) || (yield* presence.isAlive(row.runtime))) return row
    yield* recover()
    return (yield* store.find(id)) ?? row
  })

  const check = Effect.fnUntraced(function* (id: string, waitMs = 0, first: Effect.Effect<unknown> = Effect.void) {
    const row = yield* own(id)
    if (waitMs === 0 || hasEnded(row)) return yield* view(row)
    const job = live.get(id)
    const elsewhere = Effect.repeat(Effect.delay(own(id), pollMs), { until: hasEnded })
    const end = job ? watching(job, Effect.andThen(first, job.ended.await)) : Effect.asVoid(elsewhere)
    yield* Effect.timeoutOption(end, waitMs)
    return yield* Effect.flatMap(own(id), view)
  })

  const accept = Effect.fnUntraced(function* (caller: Caller, { command, start }: Submission) {
    const config = jobsConfig.of(caller.generation)
    if (!config.enabled) return yield* new JobError({ message: "Background jobs are off: see jobs.enabled." })
    if (!caller.notes) return yield* notInConversation()
    if (live.size >= config.max_running + config.max_queued) {
      return yield* new JobError({ message: `${config.max_queued} jobs are waiting already. Cancel some, or wait.` })
    }
    const id = newId("job")
    const log = yield* Effect.try({
      try: () => openLog(logOf(id), config.max_log_bytes, redact),
      catch: (error) => new JobError({ message: `The job's log cannot be made: ${String(error)}` }),
    })
    const principal = JSON.stringify(afterCommand(principalOf(caller)))
    yield* store
      .add({ id, session: chatOf(caller), runtime: presence.self, principal, command: redact(command) })
      .pipe(Effect.onError(() => Effect.sync(log.close)))
    const job = yield* enlist(id, caller, log)
    fork(run(job, start))
    yield* startLooking
    return job
  }, Effect.uninterruptible)

  return Jobs.of({
    submit: Effect.fnUntraced(function* (submission) {
      const job = yield* accept(yield* currentCaller, submission)
      if (isDue(job)) yield* watching(job, job.begun.await)
      if (job.failure !== undefined) return yield* new JobError({ message: job.failure })
      return yield* check(job.id)
    }),
    list: Effect.fnUntraced(function* () {
      yield* recover()
      return yield* Effect.forEach(yield* store.ofSession(chatOf(yield* currentCaller)), view)
    }),
    check: (id, waitMs) => check(id, waitMs),
    cancel: Effect.fnUntraced(function* (id) {
      yield* own(id)
      const job = live.get(id)
      if (job === undefined) yield* store.cancelling(id)
      return yield* check(id, cancelWithinMs, job && Deferred.succeed(job.stop, "cancelled"))
    }),
    tail: Effect.fnUntraced(function* (id, chars) {
      yield* own(id)
      const written = yield* Effect.promise(() => readLog(logOf(id), chars))
      return lastChars(written + (live.get(id)?.log.unwritten() ?? ""), chars)
    }),
    recover,
    forget: Effect.fnUntraced(function* (session) {
      const rows = yield* store.ofSession(session)
      // From the back, so that no waiting job starts in the place of one that is ended.
      for (const { id } of rows.filter((row) => !hasEnded(row)).toReversed()) {
        const job = live.get(id)
        yield* job ? Deferred.succeed(job.stop, "cancelled") : store.cancelling(id)
      }
      const isRunning = (row: JobRow) => (hasEnded(row) ? Effect.succeed(false) : presence.isAlive(row.runtime))
      const stopped = Effect.repeat(Effect.flatMap(store.ofSession(session), Effect.exists(isRunning)), {
        until: (isAnyRunning) => !isAnyRunning,
        schedule: Schedule.spaced(pollMs),
      })
      yield* Effect.timeoutOption(stopped, cancelWithinMs)
      for (const { id } of rows) yield* records.remove(id)
    }),
  })
})

export const layer = Layer.scoped(Jobs, make)
