import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { stat } from "node:fs/promises"
import { currentCaller } from "../../services/Caller.ts"
import { shellConfig } from "../../services/config/shell.ts"
import type { Program } from "../../services/Exec.ts"
import { Policy } from "../../services/Policy.ts"
import { type Finished, type Running, type ProcessOptions, StartFailed } from "../../services/Process.ts"
import { findProgram } from "../Installed.ts"
import { inherited, unattended } from "./environment.ts"
import { spawnScoped } from "./spawn.ts"

/** The one way in which a tool's program starts. `cwd` is a real path that the policy has passed. */
export const makeLauncher = Effect.gen(function* () {
  yield* Policy
  return Effect.fnUntraced(function* (program: Program & { readonly cwd: string }) {
    const { generation, searchPath, log } = yield* currentCaller
    const config = shellConfig.of(generation)
    const { cwd } = program
    const folder = yield* Effect.promise(() => stat(cwd).catch(() => undefined))
    if (!folder?.isDirectory()) return yield* new StartFailed({ message: `There is no folder ${cwd} to run in.` })

    const [name, ...args] = program.argv
    const path = name.includes("/") ? name : findProgram(name, searchPath)
    if (path === undefined) return yield* new StartFailed({ message: `${name} is not installed, or not on the PATH.` })
    const env = {
      ...inherited(config.env_passthrough, false),
      ...(searchPath !== undefined && { PATH: searchPath }),
      ...unattended,
      CHELA_SESSION_ID: log.id,
      ...program.env,
    }
    const maxOutputBytes = program.maxOutputBytes ?? config.max_output_bytes
    return yield* spawnScoped({ ...program, argv: [path, ...args], env, maxOutputBytes })
  })
})

/** Makes a `run` of a `start`. */
export const toEnd =
  <A extends ProcessOptions, E>(start: (request: A) => Effect.Effect<Running, E, Scope.Scope>) =>
  (request: A): Effect.Effect<Finished, E> =>
    currentCaller.pipe(
      Effect.flatMap(({ generation }) =>
        start({ ...request, timeoutMs: request.timeoutMs ?? shellConfig.of(generation).timeout_secs * 1000 }),
      ),
      Effect.flatMap((running) => running.finished),
      Effect.scoped,
    )
