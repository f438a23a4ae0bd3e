import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { stat } from "node:fs/promises"
import { delimiter, resolve } from "node:path"
import { currentCaller } from "../../services/Caller.ts"
import { sandboxConfig } from "../../services/config/sandbox.ts"
import { shellConfig } from "../../services/config/shell.ts"
import type { Program } from "../../services/Exec.ts"
import { Policy } from "../../services/Policy.ts"
import { type Finished, type Running, type ProcessOptions, StartFailed } from "../../services/Process.ts"
import { type Confined, type Launch, Sandbox } from "../../services/Sandbox.ts"
import { findProgram } from "../Installed.ts"
import { isWithin, realPath } from "../paths.ts"
import { inherited, passedThrough, unattended } from "./environment.ts"
import { spawnScoped } from "./spawn.ts"
import { systemProgram } from "./system.ts"

export interface LaunchRequest extends Program {
  /** A real path that the policy has passed. */
  readonly cwd: string
  readonly isShell?: boolean
  /** Writable beyond the caller's roots, because the policy cleared them for this call. */
  readonly writable?: ReadonlyArray<string>
  /** Only `writable` is: not the caller's roots, nor any temporary folder or cache. */
  readonly isBare?: boolean
  /** For a program that runs unasked: it is never taken from a folder that the caller can write. */
  readonly untampered?: boolean
  /** Outside the sandbox, and with the user's sign-ins. */
  readonly unconfined?: boolean | undefined
  /** For a program that is known not to open `/dev/stdout` or `/dev/stderr`, which saves two processes. */
  readonly direct?: boolean
}

const locate = (name: string, cwd: string, searchPath: string | undefined) =>
  name.includes("/") ? [resolve(cwd, name)].find(existsSync) : findProgram(name, searchPath)

const outside = (roots: ReadonlyArray<string>, searchPath = process.env["PATH"] ?? "") =>
  searchPath
    .split(delimiter)
    .filter((folder) => !roots.some((root) => isWithin(root, realPath(folder) ?? root)))
    .join(delimiter)

/** Node gives a child sockets for its output, and Linux cannot open those as `/dev/stderr`. The `cat`s make pipes. */
const relay = `exec "$@" 2> >(trap '' TERM; exec "$0" >&2) > >(trap '' TERM; exec "$0")`

const throughPipes = (argv: Program["argv"]): Program["argv"] => {
  const [bash, cat] = process.platform === "linux" ? ["bash", "cat"].map(systemProgram) : []
  return bash && cat ? [bash, "--norc", "-c", relay, cat, ...argv] : argv
}

/** Gives a program its environment and its sandbox. */
export const makeConfine = Effect.gen(function* () {
  const policy = yield* Policy
  const sandbox = yield* Sandbox

  return Effect.fnUntraced(function* (request: LaunchRequest): Effect.fn.Return<Confined, StartFailed> {
    const { generation, searchPath, log } = yield* currentCaller
    const config = shellConfig.of(generation)
    const { argv, cwd, isShell, unconfined = false } = request
    const folder = yield* Effect.promise(() => stat(cwd).catch(() => undefined))
    if (!folder?.isDirectory()) return yield* new StartFailed({ message: `There is no folder ${cwd} to run in.` })

    const hostEnv = { ...inherited(unconfined), ...(searchPath !== undefined && { PATH: searchPath }) }
    const env = { ...unattended, ...passedThrough(config.env_passthrough), CHELA_SESSION_ID: log.id, ...request.env }
    // A container finds its own programs, and sees no folder that is not mounted.
    const isInContainer = sandboxConfig.of(generation).backend === "docker"
    const isLocated = isShell || isInContainer
    const isBare = request.isBare && !isInContainer
    const [name, ...args] = argv
    const { write: roots } = yield* policy.roots()
    const path = isLocated ? name : locate(name, cwd, request.untampered ? outside(roots, searchPath) : searchPath)
    if (path === undefined) return yield* new StartFailed({ message: `${name} is not installed, or not on the PATH.` })

    const launch: Launch = { argv: [path, ...args], cwd, hostEnv, env, isShell }
    return unconfined
      ? { argv: launch.argv, env: { ...hostEnv, ...env } }
      : yield* sandbox.confine(launch, {
          ...(yield* policy.protectedPaths()),
          isBare,
          writable: [...(isBare ? [] : roots), ...(request.writable ?? [])],
        })
  })
})

/** The one way in which a tool's program starts. */
export const makeLauncher = Effect.map(makeConfine, (confine) =>
  Effect.fnUntraced(function* (request: LaunchRequest) {
    const { generation } = yield* currentCaller
    const confined = yield* confine(request)
    return yield* spawnScoped({
      ...request,
      ...confined,
      argv: request.direct ? confined.argv : throughPipes(confined.argv),
      maxOutputBytes: request.maxOutputBytes ?? shellConfig.of(generation).max_output_bytes,
    })
  }),
)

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
