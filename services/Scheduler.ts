import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import { type ChannelAddress, type DeliveryError, describeDestination } from "./Delivery.ts"
import type { Errand, ErrandRun } from "./Errand.ts"
import type { Audience } from "./Principal.ts"
import type { StoreError } from "./StoreError.ts"
import { shortened } from "./text.ts"
import { describeWhen, type When } from "./When.ts"

export class ScheduleError extends Data.TaggedError("ScheduleError")<{ readonly message: string }> {}

/** As a person or a model writes it. A duration is such as `90s` or `1h30m`. */
export type Timing = { readonly zone?: string | undefined } & (
  | { readonly cron: string }
  | { readonly every: string }
  /** A duration from now, or an ISO time, which is in the zone unless it has an offset. */
  | { readonly once: string }
)

export { describeWhen, type When }

/** What is left out stays as it is, or takes its default. */
export interface ScheduleChange {
  readonly name?: string | undefined
  readonly timing?: Timing | undefined
  readonly prompt?: string | undefined
  readonly command?: string | undefined
  readonly model?: string | undefined
  readonly tools?: ReadonlyArray<string> | undefined
  readonly usesMemory?: boolean | undefined
  /** Runs as a turn of the caller's conversation. */
  readonly inConversation?: boolean | undefined
  readonly watch?: ReadonlyArray<string> | undefined
  /** Default: `here`, if there is a conversation. */
  readonly deliver?: "here" | "nowhere" | ChannelAddress | undefined
  readonly mustDeliver?: boolean | undefined
  /** The caller's, or a lower one. */
  readonly audience?: Audience | undefined
  /** A duration, after which a recurring schedule ends. */
  readonly expiresIn?: string | undefined
  /** A one-shot stays, paused, after its run. */
  readonly keep?: boolean | undefined
  readonly enabled?: boolean | undefined
}

export interface Schedule extends Errand {
  readonly id: string
  readonly name: string
  readonly when: When
  /** An ended one is kept for a while, for its history. */
  readonly state: "active" | "paused" | "ended"
  readonly nextAt: number | undefined
  readonly expiresAt?: number | undefined
  readonly keep?: boolean | undefined
  /** Failed runs since the last good one. */
  readonly failures: number
}

export interface Saved {
  readonly schedule: Schedule
  readonly upcoming: ReadonlyArray<number>
  /** What will keep it from running, such as that no daemon is up. */
  readonly warnings: ReadonlyArray<string>
}

type Result<A> = Effect.Effect<A, ScheduleError | DeliveryError | StoreError>

/** A caller sees its owner's schedules, of its audience or a lower one. `ref` is an id or a name. */
export class Scheduler extends Context.Tag("chela/Scheduler")<
  Scheduler,
  {
    /** A name that is taken is an error, unless that schedule is to be replaced. */
    readonly add: (schedule: ScheduleChange, options?: { readonly replace?: boolean | undefined }) => Result<Saved>
    readonly update: (ref: string, change: ScheduleChange) => Result<Saved>
    readonly get: (ref: string) => Result<Schedule>
    /** Without the ended ones. */
    readonly list: () => Result<ReadonlyArray<Schedule>>
    readonly remove: (ref: string) => Result<Schedule>
    /** The latest first. */
    readonly runs: (ref: string, limit: number) => Result<ReadonlyArray<ErrandRun>>
    /** Runs it here and now, unattended, and waits. */
    readonly runNow: (ref: string) => Result<ErrandRun>
    /** For trying it in the caller's conversation, whose "this chat" grants its runs share from now on. */
    readonly trial: (ref: string) => Result<Schedule>
  }
>() {
  static readonly serviceKind = "host"
}

export const timeIn = (zone: string, at: number): string => {
  const date = new Date(at)
  return `${date.toLocaleDateString("en", { timeZone: zone, weekday: "short" })} ${date.toLocaleString("sv", { timeZone: zone }).replace(/:00$/, "")}`
}

export const describeSchedule = ({ id, name, when, state, nextAt, task, destination, failures }: Schedule): string => {
  const what = "command" in task ? task.command : task.prompt
  return [
    `${name === id ? id : `${name} (${id})`}: ${describeWhen(when)}, ${state}`,
    nextAt !== undefined && `next ${timeIn(when.zone, nextAt)} ${when.zone}`,
    destination && `to ${describeDestination(destination)}`,
    failures > 0 && `${failures} failed in a row`,
    `${"command" in task ? "command" : "prompt"} ${JSON.stringify(shortened(what, 200))}`,
  ]
    .filter(Boolean)
    .join(", ")
}
