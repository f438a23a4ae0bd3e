import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { shellConfig } from "../../services/config/shell.ts"
import { Policy } from "../../services/Policy.ts"
import { Shell, type ShellCommand } from "../../services/Shell.ts"
import { findProgram } from "../Installed.ts"
import { makeLauncher, toEnd } from "./launcher.ts"

export const layer = Layer.effect(
  Shell,
  Effect.gen(function* () {
    const policy = yield* Policy
    const launch = yield* makeLauncher
    const start = Effect.fnUntraced(function* ({ command, ...options }: ShellCommand) {
      yield* policy.enforceCommand({ command, cwd: options.cwd })
      const cwd = yield* policy.enforcePath({ path: options.cwd ?? ".", access: "read" })
      const { generation } = yield* currentCaller
      const shell = shellConfig.of(generation).program ?? findProgram("bash") ?? "/bin/sh"
      return yield* launch({ ...options, cwd, argv: [shell, "-c", "--", command] })
    })
    return { start, run: toEnd(start) }
  }),
)
