import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaultTailChars, describeJob, Jobs } from "../../../services/Jobs.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const longestWaitSecs = 3600

export default Tool.make({
  name: "check_background_job",
  description:
    "See the state and last output of a background job, such as a dev server, wait for it to end, or cancel it. With no id, list jobs.",
  input: Schema.Struct({
    job_id: Schema.optional(Text),
    cancel: Schema.optional(Schema.Boolean),
    wait_secs: Schema.optional(Whole(0, longestWaitSecs)),
    chars: Schema.optional(described(Whole(1, 10_000_000), `Of output. Default ${defaultTailChars}`)),
  }),
  needs: [Jobs],
  gates: [{ key: "jobs.enabled", byDefault: true }],
  readOnly: ({ cancel }) => !cancel,
  repeatable: true,
  timeoutMs: ({ wait_secs = 0 }) => (wait_secs + 60) * 1000,
  run: Effect.fnUntraced(function* ({ job_id, cancel, wait_secs = 0, chars = defaultTailChars }) {
    const jobs = yield* Jobs
    if (job_id === undefined) {
      if (cancel || wait_secs > 0) return yield* Tool.fail("Name the job in job_id.")
      const all = yield* jobs.list()
      return { output: all.map(describeJob).join("\n") || "This conversation has no jobs.", data: { jobs: all } }
    }
    const job = yield* cancel ? jobs.cancel(job_id) : jobs.check(job_id, wait_secs * 1000)
    const tail = yield* jobs.tail(job_id, chars)
    return { output: `${describeJob(job)}\nLog: ${job.log}\n${tail || "[No output]"}`, data: job }
  }),
})
