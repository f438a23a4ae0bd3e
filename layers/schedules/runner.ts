import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Delivery, DeliveryError, describeDestination } from "../../services/Delivery.ts"
import { type ErrandRun, noReply } from "../../services/Errand.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Database, type Query } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { makePerform, type Outcome } from "./perform.ts"
import { confined } from "./rights.ts"
import { type Order, runsAtWork, saveSchedule, schedulesWhere } from "./rows.ts"
import { storeOf } from "./tables.ts"

const maxStarts = 3
const restartMs = 30_000
/** Between the tries of a post, for about two hours in all. */
const resendSecs = [5, 30, 120, 600, 1800, 3600]
const sendTimeoutMs = 120_000
const maxOutputChars = 100_000
const keptOutputChars = 16_384

interface Row extends Pick<ErrandRun, "id" | "state" | "output" | "delivery"> {
  readonly source: string
  readonly tries: number
  readonly body: string
  readonly seen: string | null
}

const isGood = (state: string) => state === "ok" || state === "unchanged"
const isSilent = (output: string) =>
  output.length < 200 && ["", noReply].includes(output.replaceAll(/^[\s*`"']+|[\s*`"'.]+$/g, ""))

const recipientOf = ({ destination, alert, principal }: Order, state: string) =>
  !isGood(state) && alert
    ? { to: { session: alert.session }, principal: alert.principal }
    : destination && {
        to: destination,
        principal: "session" in destination && destination.session === alert?.session ? alert.principal : principal,
      }

/** May do a run in another way. With no outcome, the run does its own task. */
export type Instead = (run: string, order: Order) => Effect.Effect<Outcome | undefined>

/** Takes a run one stage on: from queued to done, or from done to delivered. Each stage commits apart. */
export const makeRunner = Effect.fnUntraced(function* (instead?: Instead) {
  const store = storeOf(yield* Database)
  const presence = yield* Presence
  const delivery = yield* Delivery
  const config = yield* ConfigGeneration
  const { redact } = yield* Redactor
  const perform = yield* makePerform
  const settings = Effect.map(config.current(), schedulerConfig.of)

  /** Counts a result against its schedule, if it has one. True if that has paused it. */
  const tally = Effect.fnUntraced(function* (
    query: Query,
    source: string,
    state: string,
    maxFailures: number,
    now: number,
  ) {
    const [schedule] = yield* schedulesWhere(query, "id = ?", [source])
    if (!schedule || schedule.state === "ended") return false
    const failures = isGood(state) ? 0 : schedule.failures + Number(state === "failed")
    const isSpent = schedule.state === "active" && schedule.nextAt === undefined
    const isBroken = schedule.state === "active" && !isSpent && failures >= maxFailures
    const after = isSpent && !schedule.keep ? "ended" : isSpent || isBroken ? "paused" : schedule.state
    yield* saveSchedule(
      query,
      { ...schedule, failures, state: after, nextAt: after === "active" ? schedule.nextAt : undefined },
      now,
    )
    return isBroken
  })

  const settle = Effect.fnUntraced(function* (query: Query, row: Row, result: ErrandRun["delivery"], error = "") {
    if (row.seen !== null && isGood(row.state) && result !== "failed")
      yield* query("UPDATE schedules SET seen = ? WHERE id = ?", [row.seen, row.source])
    // A run that went wrong keeps its order, since a webhook's payload may be nowhere else.
    yield* query(
      "UPDATE errands SET delivery = ?, delivery_error = ?, output = ?, act_at = NULL, holder = NULL, body = ?, seen = NULL WHERE id = ?",
      [result, error, row.output.slice(0, keptOutputChars), isGood(row.state) ? null : row.body, row.id],
    )
  })

  const postpone = (id: string, at: number, error = "") =>
    store
      .write((query) =>
        query(
          "UPDATE errands SET act_at = ?, holder = NULL, delivery_error = ?, state = CASE state WHEN 'running' THEN 'queued' ELSE state END WHERE id = ?",
          [at, error, id],
        ),
      )
      .pipe(Effect.as(undefined))

  const attempt = Effect.fnUntraced(function* (row: Row, order: Order) {
    if (row.tries > maxStarts)
      return {
        state: "failed",
        output: `Chela stopped under it ${maxStarts} times, so it was given up.`,
      } satisfies Outcome
    const [schedule] = yield* store.read<{ seen: string | null }>("SELECT seen FROM schedules WHERE id = ?", [
      row.source,
    ])
    const work = Effect.flatMap(instead?.(row.id, order) ?? Effect.succeed(undefined), (outcome) =>
      outcome ? Effect.succeed(outcome) : perform(row.id, order, JSON.parse(schedule?.seen ?? "{}")),
    )
    return yield* Effect.catchAllDefect(work, (defect) =>
      Effect.succeed<Outcome>({ state: "failed", output: Cause.pretty(Cause.die(defect)) }),
    )
  })

  /** Gives the row if it is now to be delivered. */
  const run = Effect.fnUntraced(function* (row: Row, order: Order) {
    const began = yield* Clock.currentTimeMillis
    const { state, isPassing, ...outcome }: Outcome = yield* attempt(row, confined(order))
    const now = yield* Clock.currentTimeMillis
    if (isPassing && row.tries < maxStarts) return yield* postpone(row.id, now + restartMs * row.tries ** 2)
    const { max_failures } = yield* settings
    const said = redact(outcome.output)
    const whole = said.length > maxOutputChars ? `${said.slice(0, maxOutputChars)}\n[Cut.]` : said
    if (!isGood(state))
      yield* Effect.logWarning(
        `The ${order.title} ${state === "blocked" ? "was blocked" : "failed"}: ${whole.slice(0, 500)}`,
      )
    const hasNoReader = !recipientOf(order, state) || state === "unchanged"
    const result = hasNoReader ? "none" : state === "ok" && isSilent(whole) ? "silent" : "pending"
    // What must be delivered is not yet a success.
    const counted = result === "pending" && state === "ok" && order.mustDeliver ? "undecided" : state
    return yield* store.write(
      Effect.fnUntraced(function* (query) {
        const isBroken = yield* tally(query, row.source, counted, max_failures, now)
        const output = isBroken ? `${whole}\nIt has failed ${max_failures} times in a row, and is now paused.` : whole
        const done: Row = {
          ...row,
          state,
          output,
          tries: 1,
          delivery: result,
          seen: outcome.seen ? JSON.stringify(outcome.seen) : null,
        }
        const sql =
          "UPDATE errands SET state = ?, output = ?, duration_ms = ?, tries = 1, delivery = ?, seen = ? WHERE id = ?"
        yield* query(sql, [state, output, now - began, result, done.seen, row.id])
        return result === "pending" ? done : yield* settle(query, done, result)
      }),
    )
  })

  const deliver = Effect.fnUntraced(function* (row: Row, order: Order) {
    const recipient = recipientOf(order, row.state)
    if (!recipient) return yield* store.write((query) => settle(query, row, "none"))
    const text = isGood(row.state)
      ? `${order.wasDue ? `Late: this was due ${order.wasDue}.\n\n` : ""}${row.output}`
      : `The ${order.title} ${row.state === "blocked" ? "was blocked" : "failed"}. ${row.output}`
    const sent = yield* delivery.send({ ...recipient, key: `errand:${row.id}:result`, text }).pipe(
      Effect.timeoutFail({
        duration: sendTimeoutMs,
        onTimeout: () => new DeliveryError({ reason: "unavailable", message: "The channel did not answer." }),
      }),
      Effect.either,
    )
    const now = yield* Clock.currentTimeMillis
    const error = Either.isLeft(sent) ? sent.left : undefined
    const message = redact(error?.message ?? "")
    const wait = error?.reason === "unavailable" ? resendSecs[row.tries - 1] : undefined
    if (wait !== undefined) return yield* postpone(row.id, now + wait * 1000, message)
    if (error) {
      const warning = `The result of the ${order.title} could not be delivered to ${describeDestination(recipient.to)}: ${message}`
      yield* Effect.logWarning(warning)
      const told = recipientOf(order, "failed")
      if (told && "channel" in recipient.to && "session" in told.to) {
        yield* Effect.ignore(
          delivery.send({ ...told, key: `errand:${row.id}:undelivered`, text: `${warning}\n${text}` }),
        )
      }
    }
    const { max_failures } = yield* settings
    yield* store.write(
      Effect.fnUntraced(function* (query) {
        yield* settle(query, row, error ? "failed" : "delivered", message)
        const [schedule] =
          row.state === "ok" && order.mustDeliver
            ? yield* schedulesWhere(query, "id = ? AND next_at IS NOT NULL", [row.source])
            : []
        if (schedule) yield* tally(query, row.source, error ? "failed" : "ok", max_failures, now)
      }),
    )
  })

  /** Does nothing if another live runtime has the run, there is no room for it, or it has been put off past `dueBy`. */
  return Effect.fnUntraced(function* (id: string, dueBy = Number.MAX_SAFE_INTEGER) {
    const { max_concurrent } = yield* settings
    const row = yield* store.write(
      Effect.fnUntraced(function* (query) {
        const [open] = yield* query<{ holder: string | null }>(
          "SELECT holder FROM errands WHERE id = ? AND act_at <= ?",
          [id, dueBy],
        )
        if (!open) return undefined
        if (open.holder !== presence.self) {
          const atWork = yield* runsAtWork(query, presence)
          if (atWork.includes(id) || atWork.length >= max_concurrent) return undefined
        }
        const sql = `UPDATE errands SET holder = ?, tries = tries + 1, state = CASE state WHEN 'queued' THEN 'running' ELSE state END
          WHERE id = ? RETURNING id, source, state, tries, output, delivery, body, seen`
        return (yield* query<Row>(sql, [presence.self, id]))[0]
      }),
    )
    if (!row) return
    const order: Order = JSON.parse(row.body)
    const done = row.delivery === "pending" ? row : yield* run(row, order)
    if (done) yield* deliver(done, order)
  })
})
