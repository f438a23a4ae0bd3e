import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { longestTimeoutSecs } from "../../../services/config/shell.ts"
import { Shell } from "../../../services/Shell.ts"
import { Text, Whole } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "shell",
  description: "Run a command in a fresh shell with no stdin or terminal. Whatever it starts ends with it.",
  input: Schema.Struct({
    command: Text,
    cwd: Schema.optional(Schema.String),
    timeout_secs: Schema.optional(Whole(1, longestTimeoutSecs)),
  }),
  needs: [Shell],
  commands: ({ command, cwd }) => [{ command, cwd }],
  paths: ({ cwd }) => (cwd === undefined ? [] : [{ path: cwd, access: "read" }]),
  // The shell's own deadline comes first, because it keeps the output so far.
  timeoutMs: (longestTimeoutSecs + 60) * 1000,
  run: ({ command, cwd, timeout_secs }) =>
    Effect.gen(function* () {
      const shell = yield* Shell
      return processResult(yield* shell.run({ command, cwd, timeoutMs: timeout_secs && timeout_secs * 1000 }))
    }),
})
