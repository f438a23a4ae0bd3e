import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { runTool, type TestCaller } from "../../src/testing.ts"
import checkBackgroundJob from "../../src/tools/shell/check_background_job.ts"
import shell from "../../src/tools/shell/shell.ts"
import { folder } from "../support/folders.ts"

const jobIn = Schema.decodeUnknownSync(Schema.Struct({ id: Schema.String, state: Schema.String, log: Schema.String }))

/** The two tools, as one conversation calls them. */
export const conversation = (more: TestCaller = {}) => {
  const workspace = folder()
  const caller: TestCaller = { workspace, approvals: "yes", notes: new Map(), ...more }
  const submit = (command: string, rest = {}) => runTool(shell, { command, background: true, ...rest }, caller)
  const check = (job_id?: string, rest = {}) => runTool(checkBackgroundJob, { job_id, ...rest }, caller)
  return {
    workspace,
    submit,
    check,
    start: (command: string, rest = {}) => Effect.map(submit(command, rest), ({ data }) => jobIn(data)),
    stateOf: (id: string) => Effect.map(check(id), ({ data }) => jobIn(data).state),
  }
}

export const until = <E, R>(condition: Effect.Effect<boolean, E, R>) =>
  Effect.repeat(Effect.delay(condition, 20), { until: (isMet) => isMet })
