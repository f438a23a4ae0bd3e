import * as Effect from "effect/Effect"
import type { Caller } from "../../services/Caller.ts"
import { schedulerConfig } from "../../services/config/scheduler.ts"
import type { Delivery } from "../../services/Delivery.ts"
import type { AgentTask, Task } from "../../services/Errand.ts"
import { newId } from "../../services/Id.ts"
import type { Schedule, ScheduleChange } from "../../services/Scheduler.ts"
import { choiceOf } from "../../services/Turn.ts"
import { delegated, refuse } from "./rights.ts"
import { nextAfter, parseDuration, whenOf } from "./when.ts"

const maxTaskChars = 100_000
const maxWatched = 50
const aboutTime = new Set(["name", "timing", "enabled", "expiresIn", "keep"])
const legalName = /^[^\p{Cc}]{1,100}$/u
const noConversation = "That needs a conversation of the schedule's own audience. Deliver to a channel, or nowhere."

const taskOf = Effect.fnUntraced(function* (
  change: ScheduleChange,
  before: Task | undefined,
  caller: Caller,
  here: string | undefined,
) {
  const { prompt, command, model, tools, usesMemory, inConversation, watch } = change
  if (prompt !== undefined && command !== undefined) return yield* refuse("Give a prompt or a command, not both.")
  if ((prompt ?? command ?? "").length > maxTaskChars)
    return yield* refuse(`A task has at most ${maxTaskChars} characters.`)
  const task =
    command !== undefined
      ? { command }
      : prompt !== undefined && !(before && "prompt" in before)
        ? { prompt, choice: choiceOf(caller.notes) }
        : before
  if (!task) return yield* refuse("Give a prompt or a command.")
  if ("command" in task) {
    return (model ?? tools ?? watch) !== undefined || inConversation
      ? yield* refuse("A model, tools, a watch and a turn in this conversation go with a prompt, not a command.")
      : task
  }
  const old: AgentTask = task
  if (inConversation && !here) return yield* refuse(noConversation)
  if (watch && (watch.length > maxWatched || !watch.every((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? "")))) {
    return yield* refuse(`Watch up to ${maxWatched} URLs, each starting with https:// or http://.`)
  }
  return {
    prompt: prompt ?? old.prompt,
    choice: model === undefined ? old.choice : { model },
    tools: tools ?? old.tools,
    withoutMemory: usesMemory === undefined ? old.withoutMemory : !usesMemory,
    inSession: inConversation === undefined ? old.inSession : inConversation ? here : undefined,
    watch: watch ?? old.watch,
  } satisfies AgentTask
})

const errandOf = Effect.fnUntraced(function* (
  id: string,
  change: ScheduleChange,
  before: Schedule | undefined,
  caller: Caller,
  delivery: Delivery["Type"],
) {
  if (before && Object.entries(change).every(([key, value]) => value === undefined || aboutTime.has(key))) return before
  // Whoever changes what it does lends it their rights, so a change must not move it to another folder unseen.
  if (before && before.principal.workspace !== caller.workspace) {
    return yield* refuse(
      `It works in ${before.principal.workspace ?? "no workspace"}. Change it from there, or add it anew.`,
    )
  }
  const { principal, alert } = yield* delegated(caller, id, change.audience ?? before?.principal.audience)
  const here = principal.audience === caller.audience ? alert?.session : undefined
  const task = yield* taskOf(change, before?.task, caller, here)
  const { deliver = before ? undefined : here ? "here" : "nowhere" } = change
  if (deliver === "here" && !here) return yield* refuse(noConversation)
  const named =
    typeof deliver === "object"
      ? yield* delivery.resolve(deliver, principal)
      : deliver === "here" && here
        ? { session: here }
        : undefined
  const isTurn = "inSession" in task && task.inSession !== undefined
  if (isTurn && typeof deliver === "object")
    return yield* refuse("A turn in this conversation answers here. Use a session of its own to deliver to a channel.")
  const destination = isTurn ? undefined : deliver === undefined ? before?.destination : named
  return {
    task,
    principal,
    alert: alert ?? before?.alert,
    destination,
    mustDeliver: change.mustDeliver ?? before?.mustDeliver,
  }
})

/** A new schedule, or one with a change made. */
export const revise = Effect.fnUntraced(function* (
  before: Schedule | undefined,
  change: ScheduleChange,
  caller: Caller,
  now: number,
  delivery: Delivery["Type"],
) {
  const { timezone, min_interval_secs } = schedulerConfig.of(caller.generation)
  const id = before?.id ?? newId("cron")
  const name = change.name?.trim() ?? before?.name ?? id
  if (!legalName.test(name)) return yield* refuse("A name has 1 to 100 printable characters.")
  const zone = before?.when.zone ?? timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone
  const when = change.timing ? yield* whenOf(change.timing, zone, now, min_interval_secs) : before?.when
  if (!when) return yield* refuse("Say when it runs.")
  if (change.expiresIn !== undefined && when.kind === "at")
    return yield* refuse("Only a recurring schedule can expire.")
  const expiresAt = change.expiresIn === undefined ? before?.expiresAt : now + (yield* parseDuration(change.expiresIn))

  const isActive = change.enabled ?? before?.state !== "paused"
  const isRetimed = change.timing !== undefined || before?.state !== "active"
  const nextAt = !isActive ? undefined : isRetimed ? nextAfter(when, now) : before.nextAt
  if (isActive && (nextAt === undefined ? isRetimed : nextAt > (expiresAt ?? Infinity))) {
    return yield* refuse("It would not run again: its time has passed, or it expires first. Give it a new time.")
  }
  const { task, principal, alert, destination, mustDeliver } = yield* errandOf(id, change, before, caller, delivery)
  const failures = change.enabled ? 0 : (before?.failures ?? 0)
  const state = isActive ? "active" : "paused"
  return {
    id,
    name,
    when,
    state,
    nextAt,
    expiresAt,
    keep: change.keep ?? before?.keep,
    failures,
    task,
    principal,
    alert,
    destination,
    mustDeliver,
  } satisfies Schedule
})
