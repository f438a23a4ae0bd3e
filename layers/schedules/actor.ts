import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberMap from "effect/FiberMap"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { ActorError, type ActorKind, Actors } from "../../services/Actors.ts"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { StoreError } from "../../services/StoreError.ts"
import { Database } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { makeBell } from "./bell.ts"
import type { Instead } from "./runner.ts"
import { storeOf } from "./tables.ts"

/** Queues the run that is due by `now`, if there is one. The reply is whether that run catches up. */
export class FallDue extends Schema.TaggedRequest<FallDue>()("FallDue", {
  payload: { now: Schema.Number, lateRunsBefore: Schema.Number },
  success: Schema.Boolean,
  failure: StoreError,
}) {}

/** Starts or delivers a run, if it is due by `now`. The reply comes once that is done, or found to be another's. */
export class Perform extends Schema.TaggedRequest<Perform>()("Perform", {
  payload: { run: Schema.String, now: Schema.Number },
  success: Schema.Void,
  failure: Schema.Never,
}) {}

/** One for each schedule and each webhook route. Its state is all in the store. */
export const ScheduleActor: ActorKind<FallDue | Perform> = {
  name: "Schedule",
  messages: [FallDue, Perform],
  control: [],
  repeatable: ["FallDue", "Perform"],
}

export interface RunOptions {
  /** Wraps each run, as for a drain. */
  readonly around?: <A, E, R>(run: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  readonly instead?: Instead
}

export const afterFailureMs = 60_000

/** A home with no schedule never loads the rest. */
const runnerWith = (instead: Instead | undefined) =>
  Effect.flatMap(
    Effect.promise(() => import("./runner.ts")),
    ({ makeRunner }) => makeRunner(instead),
  )

/** Runs in progress last until the scope closes. Gives the way to take on no more. */
export const registerSchedules = Effect.fnUntraced(function* ({ around = (run) => run, instead }: RunOptions) {
  const store = storeOf(yield* Database)
  const { self } = yield* Presence
  const config = yield* ConfigGeneration
  const { latch } = yield* makeBell
  // They are no children of their actor, so that a run is not cut off when its schedule moves to another node.
  const running = yield* FiberMap.make<string, void, never>()
  const start = yield* FiberMap.runtime(running)<Effect.Effect.Context<ReturnType<typeof runnerWith>>>()
  const loaded = yield* Effect.cached(runnerWith(instead))
  let isOpen = true

  const release = (run: string) =>
    store.write((query) => query("UPDATE errands SET holder = NULL WHERE id = ? AND holder = ?", [run, self]))

  const work = ({ run, now }: Perform) =>
    Effect.flatMap(loaded, (advance) => around(advance(run, now))).pipe(
      Effect.catchAllCause((cause) =>
        Effect.andThen(
          Effect.logError(`Run ${run} could not be recorded.`, cause),
          Effect.ignore(Effect.retry(Effect.delay(release(run), afterFailureMs), Schedule.forever)),
        ),
      ),
      Effect.ensuring(latch.open),
    )

  yield* (yield* Actors).register(ScheduleActor, ({ id, fork }) =>
    Effect.succeed({
      FallDue: Effect.fnUntraced(function* ({ now, lateRunsBefore }, reply) {
        const settings = schedulerConfig.of(yield* config.current())
        const { claimDue } = yield* Effect.promise(() => import("./claim.ts"))
        const claim = store.write((query) => claimDue(query, id, now, lateRunsBefore, settings), {
          sync: true,
          session: id,
        })
        yield* Deferred.succeed(reply, yield* claim)
      }),
      Perform: (message, reply) =>
        Effect.suspend((): Effect.Effect<unknown> => {
          const begun = FiberMap.unsafeGet(running, message.run)
          if (begun._tag === "None" && !isOpen) {
            return Deferred.fail(
              reply,
              new ActorError({ reason: "stopped", message: "No more runs are started here." }),
            )
          }
          const fiber = begun._tag === "Some" ? begun.value : start(message.run, work(message))
          return fork(Effect.andThen(Fiber.await(fiber), Deferred.succeed(reply, undefined)))
        }),
    }),
  )
  return Effect.sync(() => (isOpen = false))
})
