import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { runtimeConfig } from "../../services/config/runtime.ts"
import { sandboxConfig } from "../../services/config/sandbox.ts"
import { shellConfig } from "../../services/config/shell.ts"
import { Jobs } from "../../services/Jobs.ts"
import { Policy, Refused } from "../../services/Policy.ts"
import { Shell, type ShellCommand } from "../../services/Shell.ts"
import { findProgram } from "../Installed.ts"
import { type LaunchRequest, makeLauncher, toEnd } from "./launcher.ts"

export const layer = Layer.effect(
  Shell,
  Effect.gen(function* () {
    const policy = yield* Policy
    const jobs = yield* Jobs
    const launch = yield* makeLauncher

    const permit = Effect.fnUntraced(function* (request: ShellCommand): Effect.fn.Return<LaunchRequest, Refused> {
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
      return { argv: [shell, "-c", "--", command], cwd, isShell: true, unconfined, timeoutMs, maxOutputBytes, onOutput }
    })
    const start = (request: ShellCommand) => Effect.flatMap(permit(request), launch)

    return {
      start,
      run: toEnd(start),
      // It is judged now, and not when its turn comes. Its output goes to the log, so little is kept in memory.
      background: (request) =>
        Effect.flatMap(permit(request), (permitted) =>
          jobs.submit({
            command: request.command,
            start: (onOutput) => launch({ ...permitted, onOutput, maxOutputBytes: 4096 }),
          }),
        ),
    }
  }),
)
