import * as Schema from "effect/Schema"
import { audiences } from "../../../services/Principal.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import cronAdd from "../../tools/schedules/cron_add.ts"
import cronList from "../../tools/schedules/cron_list.ts"
import cronRemove from "../../tools/schedules/cron_remove.ts"
import cronRun from "../../tools/schedules/cron_run.ts"
import cronRuns from "../../tools/schedules/cron_runs.ts"
import { parameters } from "./parameters.ts"

const { optional, Literal } = Schema
const loaded = "deferred"

export const set_reminder = Tool.view(cronAdd, {
  name: "set_reminder",
  description: "Create or replace a reminder, from a relative time, an interval or a cron expression.",
  loaded,
  // Only a scheduled command asks, and a reminder has none.
  asks: false,
  input: parameters({
    Id: described(Text, "kebab-case"),
    Name: optional(Text),
    Prompt: Text,
    ScheduleType: Literal("once", "interval", "cron"),
    Schedule: described(Text, "30m or an ISO time; 6h; or five cron fields, after CRON_TZ=ZONE if need be"),
    DeliveryKind: Literal("current_session", "channel", "none"),
    DeliveryTransport: optional(Text),
    DeliveryAddress: optional(Text),
    DeliveryRequired: optional(Schema.Boolean),
    DeliveryInstructions: optional(Schema.String),
    Audience: optional(Literal(...audiences)),
    ExpiresIn: optional(Text),
  }).pipe(
    Schema.filter(
      (input) =>
        input.DeliveryKind !== "channel" ||
        Boolean(input.DeliveryTransport && input.DeliveryAddress) ||
        "A channel needs DeliveryTransport and DeliveryAddress",
    ),
  ),
  to: ({ Schedule, ScheduleType, DeliveryKind, ...input }) => ({
    name: input.Id,
    replace: true,
    prompt: [input.Prompt, input.DeliveryInstructions].filter(Boolean).join("\n\n"),
    schedule: (
      {
        once: { kind: "at", at: Schedule },
        interval: { kind: "every", every_ms: Schedule },
        cron: { kind: "cron", expr: Schedule },
      } as const
    )[ScheduleType],
    session_target: DeliveryKind === "current_session" ? ("main" as const) : undefined,
    delivery:
      DeliveryKind === "channel"
        ? { channel: input.DeliveryTransport, to: input.DeliveryAddress, best_effort: input.DeliveryRequired === false }
        : { mode: "none" as const },
    audience: input.Audience,
    expires_in: input.ExpiresIn,
  }),
})

export const list_reminders = Tool.view(cronList, {
  name: "list_reminders",
  loaded,
  input: parameters({ Filter: optional(Literal("active", "all")) }),
  to: ({ Filter }) => ({ active_only: Filter !== "all" }),
})

export const cancel_reminder = Tool.view(cronRemove, {
  name: "cancel_reminder",
  description: "Cancel a reminder. A one-shot is deleted, and a recurring one is disabled and kept.",
  loaded,
  input: parameters({ ReminderId: Text }),
  to: ({ ReminderId }) => ({ job_id: ReminderId, keep_recurring: true }),
})

export const get_reminder_history = Tool.view(cronRuns, {
  name: "get_reminder_history",
  loaded,
  input: parameters({ ReminderId: Text, Last: optional(Whole(1)) }),
  to: ({ ReminderId, Last = 20 }) => ({ job_id: ReminderId, limit: Math.min(Last, 100) }),
})

export const run_reminder = Tool.view(cronRun, {
  name: "run_reminder",
  description: "Do a reminder's task in this chat, so that the user can grant what its unattended runs need.",
  loaded,
  input: parameters({ Id: Text }),
  to: ({ Id }) => ({ job_id: Id, trial: true }),
})
