import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { runtimeConfig } from "../../services/config/runtime.ts"
import { sandboxConfig } from "../../services/config/sandbox.ts"
import { shellConfig } from "../../services/config/shell.ts"
import { Policy, Refused } from "../../services/Policy.ts"
import { Shell, type ShellCommand } from "../../services/Shell.ts"
import { findProgram } from "../Installed.ts"
import { makeLauncher, toEnd } from "./launcher.ts"

export const layer = Layer.effect(
  Shell,
  Effect.gen(function* () {
    const policy = yield* Policy
    const launch = yield* makeLauncher
    const start = Effect.fnUntraced(function* (request: ShellCommand) {
      const { command, unconfined, timeoutMs, maxOutputBytes, onOutput } = request
      yield* policy.enforceCommand({ command, cwd: request.cwd })
      const cwd = yield* policy.enforcePath({ path: request.cwd ?? ".", access: "read" })
      const { generation } = yield* currentCaller
      const { backend, allow_unconfined } = sandboxConfig.of(generation)
      if (unconfined && !allow_unconfined) {
        return yield* new Refused({ message: "No command may leave the sandbox: sandbox.allow_unconfined is off." })
      }
      const isInContainer = !unconfined && (backend === "docker" || runtimeConfig.of(generation).kind === "docker")
      const shell = shellConfig.of(generation).program ?? (isInContainer ? "sh" : (findProgram("bash") ?? "/bin/sh"))
      const argv = [shell, "-c", "--", command] as const
      return yield* launch({ argv, cwd, isShell: true, unconfined, timeoutMs, maxOutputBytes, onOutput })
    })
    return { start, run: toEnd(start) }
  }),
)
