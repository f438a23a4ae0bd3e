import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Struct from "effect/Struct"
import { execFile } from "node:child_process"
import { randomBytes } from "node:crypto"
import { mkdir, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { promisify } from "node:util"
import { messageOf } from "../../services/causes.ts"
import { Policy } from "../../services/Policy.ts"
import { StartFailed } from "../../services/Process.ts"
import { type Confined, Sandbox } from "../../services/Sandbox.ts"
import { Terminals } from "../../services/Terminals.ts"
import { Home } from "../Home.ts"
import { findProgram } from "../Installed.ts"
import { shellQuoted } from "../shellQuoted.ts"
import { unattended } from "./environment.ts"
import { makeConfine } from "./launcher.ts"
import { systemProgram } from "./system.ts"

/** A program that ends within this time has failed to start. */
const settleMs = 1000
const tmuxMs = 15_000

/**
 * Each terminal has a tmux server of its own, outside the sandbox. Its socket lies in Chela's home, which no command
 * can see, because whoever reaches it can start any program.
 */
const start = async (folder: string, { argv, env }: Confined, cwd: string, lifetimeSecs: number) => {
  const program = systemProgram("tmux") ?? findProgram("tmux")
  if (program === undefined) throw new Error("tmux is not installed.")
  const name = randomBytes(4).toString("hex")
  const [socket, script] = [join(folder, name), `${name}.sh`]
  const options = { cwd: folder, env: Struct.omit(env, ...Object.keys(unattended)), timeout: tmuxMs }
  const tmux = async (...commands: ReadonlyArray<string>) => {
    const args = ["-u", "-S", socket, "-f", "/dev/null", ...commands.join(" ; ").split(" ")]
    return (await promisify(execFile)(program, args, options)).stdout
  }

  await mkdir(folder, { recursive: true, mode: 0o700 })
  // The command goes in a file, since tmux limits its length and reads `;` and `#` in it.
  await writeFile(join(folder, script), `cd ${shellQuoted(cwd)} && exec ${argv.map(shellQuoted).join(" ")}\n`, {
    mode: 0o600,
  })
  try {
    await tmux(
      "set-option -g remain-on-exit on",
      `new-session -d -s chela-${name} -x 120 -y 40 /bin/sh ${script}`,
      `run-shell -b -d ${lifetimeSecs} -C kill-server`,
    )
    await setTimeout(settleMs)
    if (Number(await tmux("display-message -p #{pane_dead}")) === 1) {
      throw new Error(`It ended at once.\n${(await tmux("capture-pane -p -S -")).trim().replaceAll(/\n{3,}/g, "\n")}`)
    }
  } catch (error) {
    await tmux("kill-server").catch(() => {})
    throw error
  } finally {
    await rm(join(folder, script), { force: true })
  }
  return { attach: `tmux -S ${shellQuoted(socket)} attach` }
}

export const layer = Layer.effect(
  Terminals,
  Effect.gen(function* () {
    const { directory } = yield* Home
    const policy = yield* Policy
    const sandbox = yield* Sandbox
    const confine = yield* makeConfine

    return Terminals.of({
      open: Effect.fnUntraced(function* ({ argv, env, ownFiles, lifetimeSecs, ...request }) {
        const status = yield* sandbox.status()
        if (directory === undefined) return yield* new StartFailed({ message: "A terminal needs a home folder." })
        if (status.state === "confined" && status.backend === "docker") {
          return yield* new StartFailed({ message: "A terminal cannot run in Docker." })
        }
        if (argv.some((word) => word.includes("\0"))) {
          return yield* new StartFailed({ message: "An argument holds a NUL character." })
        }
        const cwd = yield* policy.enforcePath({ path: request.cwd ?? ".", access: "write" })
        const confined = yield* sandbox.opening(ownFiles, confine({ argv, cwd, env }))
        return yield* Effect.tryPromise({
          try: () => start(join(directory, "terminals"), confined, cwd, lifetimeSecs),
          catch: (error) => new StartFailed({ message: `Could not start: ${messageOf(error)}` }),
        })
      }),
    })
  }),
)
