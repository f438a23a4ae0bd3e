import * as Schema from "effect/Schema"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import checkBackgroundJob from "../../tools/shell/check_background_job.ts"
import shell from "../../tools/shell/shell.ts"
import { parameters } from "./parameters.ts"

export const shell_execute = Tool.view(shell, {
  name: "shell_execute",
  input: parameters({
    Command: Text,
    WorkingDirectory: Schema.optional(Schema.String),
    _background: shell.input.fields.background,
    unconfined: shell.input.fields.unconfined,
  }),
  to: ({ Command, WorkingDirectory, _background, _timeout_seconds, unconfined }) => ({
    command: Command,
    cwd: WorkingDirectory,
    background: _background,
    timeout_secs: _timeout_seconds,
    unconfined,
  }),
})

export const check_background_job = Tool.view(checkBackgroundJob, {
  name: "check_background_job",
  loaded: "deferred",
  input: parameters({ JobId: Text, Cancel: Schema.optional(Schema.Boolean) }),
  to: ({ JobId, Cancel }) => ({ job_id: JobId, cancel: Cancel }),
})
