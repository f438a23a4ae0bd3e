import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Caller, currentCaller, withCaller } from "../../services/Caller.ts"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import { Delivery } from "../../services/Delivery.ts"
import { Policy } from "../../services/Policy.ts"
import { type Schedule, type ScheduleChange, Scheduler } from "../../services/Scheduler.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import { whyIdle } from "../daemon/idle.ts"
import { Home } from "../Home.ts"
import { toolFor } from "../toolFor.ts"
import { Database, type Query, type Store } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { makeBell } from "./bell.ts"
import { revise } from "./revise.ts"
import { maySee, refuse } from "./rights.ts"
import { enqueue, historyOf, isBusy, orderOf, runsWhere, saveSchedule, schedulesWhere } from "./rows.ts"
import { makeRunner } from "./runner.ts"
import { storeOf } from "./tables.ts"
import { upcoming } from "./when.ts"

export interface Ports {
  readonly store: Store
  readonly delivery: Delivery["Type"]
  /** The runtime that holds a run made by `runNow`, and how it takes that run to its end. */
  readonly holder: string
  readonly run: (id: string) => Effect.Effect<unknown, StoreError>
  readonly changed: Effect.Effect<void>
  readonly warningsFor: (schedule: Schedule, caller: Caller) => Effect.Effect<ReadonlyArray<string>>
}

const named = (query: Query, caller: Caller, ref: string) =>
  Effect.map(
    schedulesWhere(query, "id = ? OR (owner = ? AND name = ?) ORDER BY state = 'ended', changed_at DESC", [
      ref,
      caller.owner,
      ref,
    ]),
    (found) => found.filter(({ principal }) => maySee(caller, principal)),
  )

/** Of two with one name, the caller means that of its own audience. */
const find = Effect.fnUntraced(function* (query: Query, caller: Caller, ref: string) {
  const found = yield* named(query, caller, ref)
  const own = found.find(({ state, principal }) => state !== "ended" && principal.audience === caller.audience)
  return own ?? found[0] ?? (yield* refuse(`You have no schedule ${JSON.stringify(ref)}. List them to see their ids.`))
})

const findLive = (query: Query, caller: Caller, ref: string) =>
  Effect.filterOrFail(
    find(query, caller, ref),
    ({ state }) => state !== "ended",
    () => refuse(`The schedule ${JSON.stringify(ref)} has ended. Only its history is left.`),
  )

const cancelQueued = (query: Query, id: string) =>
  query(
    "UPDATE errands SET state = 'skipped', output = 'It was stopped first.', act_at = NULL, body = NULL WHERE source = ? AND state = 'queued' AND holder IS NULL",
    [id],
  )

export const makeScheduler = ({ store, delivery, holder, run, changed, warningsFor }: Ports): Scheduler["Type"] => {
  const get = (ref: string) => Effect.flatMap(currentCaller, (caller) => find(store.read, caller, ref))

  const save = Effect.fnUntraced(function* (before: Schedule | undefined, change: ScheduleChange, replace = false) {
    const caller = yield* currentCaller
    const now = yield* Clock.currentTimeMillis
    const revised = yield* revise(before, change, caller, now, delivery)
    const { max_schedules } = schedulerConfig.of(caller.generation)
    const schedule = yield* store.write(
      Effect.fnUntraced(function* (query) {
        const namesake = (yield* named(query, caller, revised.name)).find(
          ({ id, state, principal }) =>
            id !== revised.id && state !== "ended" && principal.audience === revised.principal.audience,
        )
        if (namesake && !replace)
          return yield* refuse(
            `There is already a schedule named ${JSON.stringify(revised.name)}. Update it, or choose another name.`,
          )
        const [current] = before ? yield* schedulesWhere(query, "id = ?", [before.id]) : []
        if (JSON.stringify(current) !== JSON.stringify(before))
          return yield* refuse("It ran or changed just now. Try again.")
        const [own] = yield* query<{ count: number }>(
          "SELECT COUNT(*) AS count FROM schedules WHERE owner = ? AND state <> 'ended'",
          [caller.owner],
        )
        if (!before && !namesake && (own?.count ?? 0) >= max_schedules)
          return yield* refuse(`You have ${max_schedules} schedules, which is the most. Remove some.`)
        const saved: Schedule = { ...revised, id: namesake?.id ?? revised.id }
        yield* saveSchedule(query, saved, now)
        if (saved.state === "paused" || namesake) yield* cancelQueued(query, saved.id)
        return saved
      }),
    )
    yield* changed
    const times = upcoming(schedule.when, schedule.nextAt, 3).filter((at) => at <= (schedule.expiresAt ?? Infinity))
    return {
      schedule,
      upcoming: times,
      warnings: schedule.state === "active" ? yield* warningsFor(schedule, caller) : [],
    }
  })

  const amend = Effect.fnUntraced(function* <E>(
    ref: string,
    change: (found: Schedule, caller: Caller, query: Query) => Effect.Effect<Schedule, E>,
  ) {
    const caller = yield* currentCaller
    const now = yield* Clock.currentTimeMillis
    return yield* store.write((query) =>
      findLive(query, caller, ref).pipe(
        Effect.flatMap((found) => change(found, caller, query)),
        Effect.tap((amended) => saveSchedule(query, amended, now)),
      ),
    )
  })

  return {
    get,
    add: (schedule, options) => save(undefined, schedule, options?.replace),
    update: (ref, change) =>
      Effect.flatMap(currentCaller, (caller) =>
        Effect.flatMap(findLive(store.read, caller, ref), (found) => save(found, change)),
      ),
    list: Effect.fnUntraced(function* () {
      const caller = yield* currentCaller
      const own = yield* schedulesWhere(
        store.read,
        "owner = ? AND state <> 'ended' ORDER BY next_at IS NULL, next_at, name",
        [caller.owner],
      )
      return own.filter(({ principal }) => maySee(caller, principal))
    }),
    remove: (ref) =>
      amend(ref, (found, _, query) =>
        Effect.as(cancelQueued(query, found.id), { ...found, state: "ended", nextAt: undefined }),
      ),
    runs: (ref, limit) => Effect.flatMap(get(ref), ({ id }) => historyOf(store.read, id, limit)),
    trial: (ref) =>
      amend(ref, (found, { notes, approvals, audience, chat, log }) =>
        notes && approvals !== "unattended" && audience === found.principal.audience
          ? Effect.succeed({ ...found, principal: { ...found.principal, chat: chat ?? log.id } })
          : refuse(
              `A trial needs a conversation of the ${found.principal.audience} audience, with a person there to approve.`,
            ),
      ),
    runNow: Effect.fnUntraced(function* (ref) {
      const caller = yield* currentCaller
      const now = yield* Clock.currentTimeMillis
      const id = yield* store.write(
        Effect.fnUntraced(function* (query) {
          const found = yield* findLive(query, caller, ref)
          if (yield* isBusy(query, found.id)) return yield* refuse("It is running now. Look at its runs in a while.")
          const order = orderOf(found, schedulerConfig.of(caller.generation).timeout_secs)
          // A caller with a list of tools gets no more by way of a schedule.
          const own = found.principal.onlyTools
          const onlyTools = caller.onlyTools?.filter((name) => own?.includes(name) !== false) ?? own
          return yield* enqueue(
            query,
            found.id,
            { ...order, principal: { ...order.principal, onlyTools } },
            now,
            now,
            holder,
          )
        }),
      )
      const abandon =
        "UPDATE errands SET state = 'failed', output = 'It was cancelled.', act_at = NULL, body = NULL WHERE id = ? AND state IN ('queued', 'running')"
      const release = store.write((query) =>
        Effect.andThen(query(abandon, [id]), query("UPDATE errands SET holder = NULL WHERE id = ?", [id])),
      )
      yield* Effect.ensuring(
        Effect.onError(run(id), () => Effect.ignore(release)),
        changed,
      )
      const [result] = yield* runsWhere(store.read, "id = ?", [id])
      return result ?? (yield* refuse("Its run has left the history."))
    }),
  }
}

const make = Effect.gen(function* () {
  const { directory } = yield* Home
  const policy = yield* Policy
  const toolCalls = yield* ToolCalls

  /** A run never counts as approved, so an approval of this call alone does not carry over. */
  const unapproved = Effect.fnUntraced(function* ({ task, principal }: Schedule, caller: Caller) {
    if (!("command" in task)) return []
    const shell = yield* toolFor(toolCalls, "commands", principal, caller.generation)
    if (shell?.status !== "enabled") return [`Its runs will fail, since it has no shell. ${shell?.reason ?? ""}`]
    const traits = { readOnly: false, destructive: false, concurrent: false, repeatable: false }
    const judged = policy.authorise(shell.spec, { traits, paths: [], commands: [task], consent: undefined })
    const decision = yield* withCaller(judged, { ...caller, ...principal, notes: undefined })
    if (decision.verdict === "allow") return []
    return [
      `Its runs will be blocked. ${decision.verdict === "ask" ? `They need: ${decision.grant}` : decision.reason}`,
    ]
  })

  return makeScheduler({
    store: storeOf(yield* Database),
    delivery: yield* Delivery,
    holder: (yield* Presence).self,
    run: yield* makeRunner(),
    changed: (yield* makeBell).ring,
    warningsFor: (schedule, caller) =>
      Effect.map(unapproved(schedule, caller), (found) => [...whyIdle(directory), ...found]),
  })
})

export const layer = Layer.effect(Scheduler, make)
