import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Scheduler } from "../../../services/Scheduler.ts"
import * as Tool from "../../tool/Tool.ts"
import { changeOf, commandsOf, gates, job_id, jobFields, savedResult, ScheduleInput } from "./shared.ts"

export default Tool.make({
  name: "cron_update",
  description: "Change, pause or resume a schedule.",
  input: Schema.Struct({
    job_id,
    patch: Schema.Struct({
      enabled: Schema.optional(Schema.Boolean),
      schedule: Schema.optional(ScheduleInput),
      ...jobFields,
    }),
  }),
  needs: [Scheduler],
  gates,
  commands: ({ patch }) => commandsOf(patch),
  run: ({ job_id: ref, patch }) =>
    Effect.flatMap(Scheduler, (scheduler) =>
      Effect.map(scheduler.update(ref, { ...changeOf(patch), enabled: patch.enabled }), savedResult),
    ),
})
