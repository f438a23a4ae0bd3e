import * as Schema from "effect/Schema"
import { audiences } from "../../../services/Principal.ts"
import {
  describeSchedule,
  type Saved,
  type Schedule,
  type ScheduleChange,
  timeIn,
  type Timing,
} from "../../../services/Scheduler.ts"
import { described, Text, Whole } from "../../tool/input.ts"

const { optional, Literal, Struct } = Schema

export const gates = [{ key: "scheduler.enabled", byDefault: true }]

export const job_id = described(Text, "Its id or name")

const tz = optional(described(Text, "The user's IANA zone, if known"))

export const ScheduleInput = Schema.Union(
  Struct({ kind: Literal("cron"), expr: described(Text, "Five fields, such as 0 9 * * 1-5"), tz }),
  Struct({ kind: Literal("at"), at: described(Text, "An ISO time, or a delay such as 30m"), tz }),
  Struct({ kind: Literal("after"), after_seconds: Whole(1) }),
  Struct({ kind: Literal("every"), every_ms: Schema.Union(Whole(1), described(Text, "Such as 6h")) }),
)

const DeliveryInput = Struct({
  mode: optional(Literal("none", "announce")),
  channel: optional(Text),
  to: optional(Text),
  thread_id: optional(Text),
  best_effort: optional(Schema.Boolean),
}).pipe(
  Schema.filter(
    ({ channel, to }) => (channel === undefined) === (to === undefined) || "Give both channel and to, or neither",
  ),
)

export const jobFields = {
  name: optional(Text),
  prompt: optional(described(Text, "What the agent is to do when it is due. It will not see this conversation")),
  command: optional(described(Text, "A shell command, instead of a prompt")),
  watch: optional(described(Schema.Array(Text), "URLs of pages or feeds: the prompt runs only on what is new")),
  session_target: optional(described(Literal("isolated", "main"), "main: as a turn of this conversation")),
  delivery: optional(described(DeliveryInput, "Default: to this conversation")),
  model: optional(Text),
  allowed_tools: optional(Schema.Array(Text)),
  uses_memory: optional(Schema.Boolean),
  delete_after_run: optional(Schema.Boolean),
  audience: optional(Literal(...audiences)),
  expires_in: optional(described(Text, "Such as 7d")),
}

const Job = Struct({ ...jobFields, schedule: optional(ScheduleInput) })

const timingOf = (input: typeof ScheduleInput.Type): Timing => {
  if (input.kind === "cron") return { cron: input.expr, zone: input.tz }
  if (input.kind === "at") return { once: input.at, zone: input.tz }
  if (input.kind === "after") return { once: `${input.after_seconds}s` }
  return { every: typeof input.every_ms === "string" ? input.every_ms : `${input.every_ms / 1000}s` }
}

const not = (value: boolean | undefined) => (value === undefined ? undefined : !value)

export const changeOf = ({ schedule, delivery, session_target, ...job }: typeof Job.Type): ScheduleChange => {
  const { mode, channel, to, thread_id: thread, best_effort } = delivery ?? {}
  return {
    name: job.name,
    timing: schedule && timingOf(schedule),
    prompt: job.prompt,
    command: job.command,
    watch: job.watch,
    model: job.model,
    tools: job.allowed_tools,
    usesMemory: job.uses_memory,
    inConversation: session_target && session_target === "main",
    deliver: mode === "none" ? "nowhere" : channel && to ? { channel, to, thread } : mode && "here",
    mustDeliver: not(best_effort),
    keep: not(job.delete_after_run),
    audience: job.audience,
    expiresIn: job.expires_in,
  }
}

export const commandsOf = ({ command }: { readonly command?: string | undefined }) =>
  command === undefined ? [] : [{ command }]

export const savedResult = ({ schedule, upcoming, warnings }: Saved) => {
  const { zone } = schedule.when
  const times = upcoming.length > 1 && `Next runs (${zone}): ${upcoming.map((at) => timeIn(zone, at)).join("; ")}`
  return {
    output: [describeSchedule(schedule), times, ...warnings].filter(Boolean).join("\n"),
    data: { ...schedule, upcoming, warnings },
  }
}

export const listResult = (schedules: ReadonlyArray<Schedule>) => ({
  output: schedules.map(describeSchedule).join("\n") || "There are no schedules.",
  data: schedules,
})
