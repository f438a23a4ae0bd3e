import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { longestTimeoutSecs } from "../../../services/config/shell.ts"
import { describeJob, type Job } from "../../../services/Jobs.ts"
import { Shell } from "../../../services/Shell.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"

const signsOfSandbox =
  /read-only file system|resource busy|not permitted|publickey|host key verification|could not read username|failed to sign|failed to write commit object|gh auth login|docker daemon/i

const jobResult = (job: Job): Tool.Output => ({
  output: `${describeJob(job)} It ends if Chela exits. check_background_job shows its output, waits for it or cancels it.`,
  data: job,
})

export default Tool.make({
  name: "shell",
  description: "Run a command in a fresh shell with no stdin or terminal. Whatever it starts ends with it.",
  input: Schema.Struct({
    command: Text,
    cwd: Schema.optional(Schema.String),
    timeout_secs: Schema.optional(Whole(1, longestTimeoutSecs)),
    background: Schema.optional(described(Schema.Boolean, "Return at once, and be told when it ends: for servers")),
    unconfined: Schema.optional(described(Schema.Boolean, "Ask to leave the sandbox: for git push, signing, gh")),
  }),
  needs: [Shell],
  job: "commands",
  commands: ({ command, cwd }) => [{ command, cwd }],
  paths: ({ cwd }) => (cwd === undefined ? [] : [{ path: cwd, access: "read" }]),
  consent: ({ unconfined }) =>
    unconfined ? "It runs outside the sandbox, where it can read your keys and write anywhere." : undefined,
  insists: true,
  // The shell's own deadline comes first, because it keeps the output so far.
  timeoutMs: (longestTimeoutSecs + 60) * 1000,
  run: ({ command, cwd, timeout_secs, background, unconfined }) =>
    Effect.gen(function* () {
      const shell = yield* Shell
      const request = { command, cwd, unconfined, timeoutMs: timeout_secs && timeout_secs * 1000 }
      if (background) return jobResult(yield* shell.background(request))
      const finished = yield* shell.run(request)
      const result = processResult(finished)
      if (result.success || unconfined || !signsOfSandbox.test(finished.stderr)) return result
      return { ...result, error: `${result.error} If the sandbox is the cause, ask again with unconfined: true.` }
    }),
})
