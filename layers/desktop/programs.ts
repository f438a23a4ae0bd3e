import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { mkdtemp, readFile, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { DesktopError } from "../../services/Desktop.ts"
import { findProgram } from "../Installed.ts"

export type Argv = readonly [string, ...Array<string>]

/** The few fixed programs that reach the display, which the sandbox would keep from them. */
export interface Programs {
  readonly has: (name: string) => boolean
  /** Gives all that it printed. */
  readonly run: (argv: Argv, stdin?: string) => Effect.Effect<string, DesktopError>
  /** Runs programs that leave a PNG at the path that they are given. */
  readonly picture: (steps: (path: string) => ReadonlyArray<Argv>) => Effect.Effect<Uint8Array, DesktopError>
}

export const programsIn = (env: NodeJS.ProcessEnv): Programs => {
  const run: Programs["run"] = ([name, ...args], stdin = "") =>
    Effect.async((resume, signal) => {
      const path = findProgram(name, env["PATH"])
      if (path === undefined) return resume(new DesktopError({ message: `${name} is not installed.` }))
      const child = execFile(path, args, { env, signal }, (error, stdout, stderr) =>
        resume(
          error ? new DesktopError({ message: `${name} failed. ${stderr}`.trim() }) : Effect.succeed(stdout + stderr),
        ),
      )
      return void child.stdin?.on("error", () => {}).end(stdin)
    })
  const picture: Programs["picture"] = (steps) =>
    Effect.acquireUseRelease(
      Effect.promise(() => mkdtemp(join(tmpdir(), "chela-screen-"))),
      (folder) =>
        Effect.zipRight(
          Effect.forEach(steps(join(folder, "screen.png")), (argv) => run(argv)),
          Effect.tryPromise({
            try: () => readFile(join(folder, "screen.png")),
            catch: () => new DesktopError({ message: "No picture was taken. It was cancelled, or is not permitted." }),
          }),
        ),
      (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true })),
    )
  return { has: (name) => findProgram(name, env["PATH"]) !== undefined, run, picture }
}

export const numbersIn = (text: string) => (text.match(/-?[\d.]+/g) ?? []).map(Number)
