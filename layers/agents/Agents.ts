import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import { join } from "node:path"
import { Agent } from "../../services/Agent.ts"
import {
  type AgentRun,
  AgentRunError,
  Agents,
  hasChildrenNote,
  isOver,
  type RunRequest,
} from "../../services/Agents.ts"
import { currentCaller } from "../../services/Caller.ts"
import { subagentsConfig } from "../../services/config/subagents.ts"
import { newId } from "../../services/Id.ts"
import { Journal } from "../../services/Journal.ts"
import { principalOf } from "../../services/Principal.ts"
import type { Redactor } from "../../services/Redactor.ts"
import { Sessions } from "../../services/Sessions.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import { Home } from "../Home.ts"
import type { Database } from "../stores/Database.ts"
import { Presence } from "../stores/Presence.ts"
import { childOptions } from "./rights.ts"
import { makeSupervisor, noticeKey } from "./supervisor.ts"

const refuse = (message: string) => new AgentRunError({ message })

const make = Effect.gen(function* () {
  const { runs, awaited, save, removeFolder, runOf, parkedSessions, end, recover } = yield* makeSupervisor
  const agent = yield* Agent
  const journal = yield* Journal
  const sessions = yield* Sessions
  const toolCalls = yield* ToolCalls
  const presence = yield* Presence
  const { directory } = yield* Home
  const inHost = yield* FiberSet.makeRuntime()

  const definitions = () =>
    directory === undefined
      ? Effect.succeed({ agents: [], rejected: [] })
      : Effect.promise(async () => (await import("./definitions.ts")).readDefinitions(join(directory, "agents")))

  const start = Effect.fnUntraced(function* (requests: ReadonlyArray<RunRequest>, ids: ReadonlyArray<string>) {
    const caller = yield* currentCaller
    const { log, notes, generation } = caller
    const { max_running } = subagentsConfig.of(generation)
    const running = (yield* runs.unreported(log.id)).filter(({ state }) => state === "running")
    if (running.length + requests.length > max_running) {
      return yield* refuse(
        `At most ${max_running} subagents can run at once, and ${running.length} are. Wait for some.`,
      )
    }
    const known = requests.some((each) => each.agent !== undefined)
      ? yield* definitions()
      : { agents: [], rejected: [] }
    const options = yield* Effect.forEach(requests, (request) => childOptions(request, caller, known, toolCalls))
    if (!notes?.get(hasChildrenNote)) notes?.set(hasChildrenNote, true)

    const launch = Effect.fnUntraced(function* ({ task, agent: name = "subagent" }: RunRequest, i: number) {
      const id = ids[i] ?? ""
      yield* runs.add(id, log.id, name, principalOf(caller), presence.self)
      yield* save(id, "task.md", task)
      // The child's session reports its own end. This covers a turn that never began.
      const failed = (cause: Cause.Cause<{ readonly _tag: string; readonly message: string }>) => {
        const [error] = Cause.failures(cause)
        const isShutdown = Cause.isInterruptedOnly(cause) || (error && "reason" in error && error.reason === "stopped")
        return isShutdown
          ? Effect.void
          : Effect.ignore(end(id, { stop: "failed", text: error?.message ?? Cause.pretty(cause) }))
      }
      inHost(Effect.catchAllCause(agent.run(task, { ...options[i], session: id }), failed))
    }, Effect.uninterruptible)
    yield* Effect.forEach(requests, launch, { concurrency: "unbounded", discard: true })
  })

  const own = Effect.fnUntraced(function* (id: string) {
    const row = yield* runs.find(id)
    const isOwn = row?.parent === (yield* currentCaller).log.id
    return row && isOwn ? row : yield* refuse(`This conversation started no run "${id}".`)
  })

  const current = Effect.fnUntraced(function* (ids: ReadonlyArray<string>) {
    const rows = yield* Effect.forEach(ids, own)
    const parked = yield* parkedSessions
    return rows.map((row) => runOf(row, parked))
  })

  /** While `use` runs, the end of these runs wakes it instead of sending a notice. */
  const awaiting = <A, E>(ids: ReadonlyArray<string>, use: (woken: Effect.Latch) => Effect.Effect<A, E>) =>
    Effect.flatMap(currentCaller, ({ log }) => {
      const woken = Effect.unsafeMakeLatch()
      for (const id of ids) awaited.set(id, woken)
      const release = Effect.suspend(() => {
        for (const id of ids) if (awaited.get(id) === woken) awaited.delete(id)
        return Effect.ignore(recover(log.id))
      })
      return Effect.ensuring(use(woken), release)
    })

  const untilOver = Effect.fnUntraced(function* (ids: ReadonlyArray<string>, woken: Effect.Latch) {
    const { log } = yield* currentCaller
    for (let left = ids; left.length > 0;) {
      yield* woken.close
      yield* recover(log.id)
      left = (yield* current(left)).filter((run) => !isOver(run)).map(({ id }) => id)
      // One in another process ends without a signal.
      if (left.length > 0) yield* Effect.timeoutOption(woken.await, 1000)
    }
  })

  /** The caller's journal records that it has the outcome, so a crash before that still leads to a notice. */
  const handOver = (found: ReadonlyArray<AgentRun>) =>
    Effect.map(currentCaller, ({ log }) => {
      for (const { id } of found.filter(isOver)) log.append({ type: "dismissed", letter: noticeKey(id) })
      return found
    })

  const stop = (id: string) => Effect.andThen(journal.post(id, { type: "stop", key: "stop" }), sessions.recover(id))

  const newIds = (requests: ReadonlyArray<RunRequest>) => requests.map(() => newId("run"))

  return Agents.of({
    definitions,
    start: Effect.fnUntraced(function* (requests) {
      if (!(yield* currentCaller).notes) return yield* refuse("A background run needs a conversation to report to.")
      const ids = newIds(requests)
      yield* start(requests, ids)
      return (yield* current(ids)).map((run) => ({ ...run, state: "running", reason: undefined, result: "" }))
    }),
    run: (requests) =>
      Effect.suspend(() => {
        const ids = newIds(requests)
        // When the whole runtime stops, no actor answers, and so a parked child stays parked.
        const cancelAll = Effect.forEach(ids, (id) => Effect.ignore(agent.cancel(id)), { concurrency: "unbounded" })
        const cancelled = Effect.map(current(ids), (found) => found.filter(({ state }) => state === "cancelled"))
        return awaiting(ids, (woken) =>
          Effect.andThen(start(requests, ids), untilOver(ids, woken)).pipe(
            Effect.onInterrupt(() => Effect.andThen(cancelAll, Effect.ignore(Effect.flatMap(cancelled, handOver)))),
            Effect.andThen(Effect.flatMap(current(ids), handOver)),
          ),
        )
      }),
    collect: (ids, waitMs) =>
      Effect.andThen(
        Effect.forEach(ids, own),
        awaiting(ids, (woken) =>
          Effect.timeoutOption(untilOver(ids, woken), waitMs).pipe(
            Effect.andThen(current(ids)),
            Effect.flatMap(handOver),
          ),
        ),
      ),
    list: Effect.fnUntraced(function* () {
      const { log } = yield* currentCaller
      yield* recover(log.id)
      const parked = yield* parkedSessions
      return (yield* runs.of(log.id)).map((row) => runOf(row, parked))
    }),
    cancel: (id) => Effect.flatMap(own(id), ({ state }) => (state === "running" ? stop(id) : Effect.void)),
    resuming: (id) => Effect.map(runs.claim(id, presence.self), (row) => row !== undefined),
    ended: (id, outcome) => end(id, outcome),
    recover,
    forget: Effect.fnUntraced(function* (parent) {
      const rows = yield* runs.remove(parent)
      for (const { id, state } of rows)
        yield* Effect.andThen(state === "running" ? stop(id) : Effect.void, removeFolder(id))
      return rows.map(({ id }) => id)
    }),
  })
})

type Needs = Agent | Sessions | ToolCalls | Journal | Database | Presence | Redactor | Home

export const layer: Layer.Layer<Agents, never, Needs> = Layer.scoped(Agents, make)
