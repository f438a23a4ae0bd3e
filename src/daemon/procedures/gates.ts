import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Generation } from "../../../services/config/Section.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Delivery } from "../../../services/Delivery.ts"
import { isAtGate, type SopRun, stepOf } from "../../../services/Sop.ts"
import { SopStore } from "../../../services/SopStore.ts"
import type { Resident } from "../Daemon.ts"

type News = NonNullable<SopRun["told"]>

/** Nobody saw a triggered run reach its gate. Any other is news only once it has waited too long. */
const newsOf = (run: SopRun, isLate: boolean, mustCancel: boolean): News | undefined => {
  if (isLate) return mustCancel ? "cancelled" : run.told === "overdue" ? undefined : "overdue"
  return run.cause !== undefined && run.told === undefined ? "waiting" : undefined
}

/** It holds nothing of the payload, which a stranger may have written. */
const textOf = (run: SopRun, news: News, seconds: number) => {
  const { title, prompt } = stepOf(run)
  const gate = `The procedure "${run.sop.name}" (${run.id}), at step ${run.step} (${title}),`
  if (news === "cancelled") return `${gate} was cancelled, since nobody approved it within ${seconds} s.`
  const state = news === "waiting" ? "waits for approval" : `has waited over ${seconds} s for approval`
  return `${gate} ${state}.${prompt ? ` ${prompt}` : ""} Answer in the console, or with \`chela sop approve ${run.id}\`.`
}

/** The key makes it one post, however often it is tried. */
const tellOperator = Effect.fnUntraced(function* (run: SopRun, news: News, generation: Generation) {
  const text = textOf(run, news, sopConfig.of(generation).approval_timeout_secs)
  const { mayHear, operatorsOf } = yield* Effect.promise(() => import("../../../layers/channels/reach.ts"))
  const operator = operatorsOf(generation).find((place) => mayHear(generation, place, run.principal.audience))
  if (operator) {
    const to = { channel: operator.channel, to: operator.room }
    const principal = { owner: "local", audience: "personal", approvals: "unattended" } as const
    yield* Effect.catchIf(
      (yield* Delivery).send({ key: `gate:${run.id}:${run.visit}:${news}`, to, text, principal }),
      ({ reason }) => reason === "refused",
      ({ message }) => Effect.logWarning(`The operator could not be told of a gate: ${message}`),
    )
  }
  yield* Effect.logWarning(text)
})

const look = Effect.gen(function* () {
  const store = yield* SopStore
  const waiting = (yield* store.list({ isActive: true, limit: 10_000 })).filter(isAtGate)
  if (waiting.length === 0) return
  const { afterTimeout, isOverdue } = yield* Effect.promise(() => import("../../actors/sop/gates.ts"))
  const generation = yield* (yield* ConfigGeneration).current()
  const moment = { config: sopConfig.of(generation), now: yield* Clock.currentTimeMillis }
  for (const run of waiting) {
    const news = newsOf(run, isOverdue(run, moment), afterTimeout(run, moment) !== undefined)
    if (news === undefined) continue
    const record = store.change(run.id, (latest) =>
      Effect.succeed(
        latest.visit === run.visit && isAtGate(latest)
          ? { ...(afterTimeout(latest, moment) ?? latest), told: news }
          : latest,
      ),
    )
    const tell = tellOperator(run, news, generation)
    // A post that the channel has not taken is in its outbox, and is looked at again in the next round.
    const steps =
      news === "cancelled"
        ? Effect.flatMap(record, ({ told }) => (told === news ? tell : Effect.void))
        : Effect.andThen(tell, record)
    yield* Effect.catchTag(Effect.asVoid(steps), "DeliveryError", () => Effect.void)
  }
})

/** Tells a person of the gates that nobody is watching, and ends those that have timed out. */
export const gates: Resident = {
  name: "gates",
  actsAlone: true,
  isSingleton: true,
  run: () => Effect.repeat(look, Schedule.spaced("3 seconds")),
}
