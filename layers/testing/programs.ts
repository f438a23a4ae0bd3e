import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { Exec, type Program } from "../../services/Exec.ts"
import { type Finished, type Running, type ProcessOptions, StartFailed } from "../../services/Process.ts"
import { Shell, type ShellCommand } from "../../services/Shell.ts"
import { capture } from "../programs/capture.ts"
import { mockJobs } from "./Jobs.ts"
import { mock } from "./mock.ts"

/** What a program prints and how it ends. A string is its stdout. One that `hangs` times out at once if it can. */
export type ScriptedRun =
  | string
  | { readonly stdout?: string; readonly stderr?: string; readonly exitCode?: number; readonly hangs?: boolean }

/** By the whole command line, or by a function of the request. What is not scripted cannot start. */
export type RunScript<A> = Readonly<Record<string, ScriptedRun>> | ((request: A) => ScriptedRun | undefined)

const terminated = 143

const scripted = <A extends ProcessOptions>(script: RunScript<A>, lineOf: (request: A) => string) => {
  const start = Effect.fnUntraced(function* (request: A) {
    const line = lineOf(request)
    const found = typeof script === "function" ? script(request) : new Map(Object.entries(script)).get(line)
    if (found === undefined) return yield* new StartFailed({ message: `Nothing is scripted for: ${line}` })
    const run = typeof found === "string" ? { stdout: found } : found
    const output = capture(request.maxOutputBytes ?? Infinity)
    for (const stream of ["stdout", "stderr"] as const) {
      const text = run[stream]
      if (!text) continue
      output.add(stream, Buffer.from(text))
      request.onOutput?.(text, stream)
    }
    const result = yield* Deferred.make<Finished>()
    const end = (exitCode: number, timedOut = false) =>
      Effect.zipRight(Deferred.succeed(result, { ...output.read(), exitCode, timedOut }), Deferred.await(result))
    if (!run.hangs) yield* end(run.exitCode ?? 0)
    else if (request.timeoutMs !== undefined) yield* end(terminated, true)
    const running: Running = {
      output: Effect.sync(output.read),
      finished: Deferred.await(result),
      stop: end(terminated),
    }
    yield* Effect.addFinalizer(() => running.stop)
    return running
  })
  const run = (request: A) =>
    Effect.scoped(Effect.flatMap(start({ ...request, timeoutMs: request.timeoutMs ?? 0 }), ({ finished }) => finished))
  return { start, run }
}

export const mockShell = (script: RunScript<ShellCommand> = {}, jobs = mockJobs()) => {
  const { start, run } = scripted(script, ({ command }) => command)
  const background = (request: ShellCommand) =>
    jobs.service.submit({ command: request.command, start: (onOutput) => start({ ...request, onOutput }) })
  return mock(Shell, { start, run, background })
}

/** A program's command line is its `argv`, joined by spaces. */
export const mockExec = (script: RunScript<Program> = {}) =>
  mock(
    Exec,
    scripted(script, ({ argv }) => argv.join(" ")),
  )
