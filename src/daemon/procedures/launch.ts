import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import type { As } from "../../../services/Agent.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { needsWork, type SopRun } from "../../../services/Sop.ts"
import { type Fired, SopEngine, type SopEvent } from "../../../services/SopEngine.ts"
import { SopStore } from "../../../services/SopStore.ts"
import { isTriggeredBy } from "../../actors/sop/triggers.ts"
import { asOperator } from "../../cli/operator.ts"
import { Daemon } from "../Daemon.ts"

const backoff = Schedule.union(Schedule.exponential("10 seconds", 3), Schedule.spaced("1 hour"))

export const isAdrift = (run: SopRun): boolean => needsWork(run) && !run.isLeft

/** Works on a run in the background. It keeps trying, since a run that stands still holds up its procedure. */
export const carryOn = Effect.fnUntraced(function* ({ id, principal }: SopRun) {
  const [engine, store, { drainFor, isStopping, scope }] = [yield* SopEngine, yield* SopStore, yield* Daemon]
  const attempt = Effect.gen(function* () {
    if (!isStopping() && isAdrift(yield* store.find(id))) yield* drainFor(asOperator(engine.resume(id), principal))
  })
  yield* attempt.pipe(
    Effect.tapError(({ message }) => Effect.logWarning(`Run ${id} will be tried again: ${message}`)),
    Effect.retry(backoff),
    Effect.interruptible,
    Effect.forkIn(scope),
  )
})

/** Cheap enough to ask of every event, where `launch` opens a session. */
export const triggersAny = Effect.fnUntraced(function* (event: SopEvent) {
  const settings = sopConfig.of(yield* (yield* ConfigGeneration).current())
  return (yield* (yield* SopStore).folders(settings)).some(({ sop }) => sop && isTriggeredBy(sop, event))
})

const isBusy = ({ outcome }: Fired) => Either.isLeft(outcome) && outcome.left.isBusy === true

/** Starts the procedures that an event triggers, with nobody to ask. One that is busy is waited for, up to `patience`. */
export const launch = Effect.fnUntraced(function* (
  event: SopEvent & { readonly key: string },
  as: As,
  patience: Duration.DurationInput,
) {
  const engine = yield* SopEngine
  const begun = new Set<string>()
  const attempt = Effect.gen(function* () {
    const fired = yield* engine.admit(event)
    for (const { outcome } of fired) {
      if (Either.isLeft(outcome) || begun.has(outcome.right.id)) continue
      begun.add(outcome.right.id)
      yield* carryOn(outcome.right)
    }
    return fired
  })
  const whileBusy = Schedule.spaced("1 second").pipe(
    Schedule.upTo(patience),
    Schedule.whileInput((fired: ReadonlyArray<Fired>) => fired.some(isBusy)),
    Schedule.passthrough,
  )
  const fired = yield* asOperator(Effect.repeat(attempt, whileBusy), { ...as, approvals: "unattended" })
  for (const { name, outcome } of fired) {
    if (Either.isLeft(outcome)) yield* Effect.logWarning(`${name} did not start: ${outcome.left.message}`)
  }
  return fired
})
