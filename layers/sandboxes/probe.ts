import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { execFile } from "node:child_process"
import type { Backend, Launch } from "../../services/Sandbox.ts"
import { findProgram } from "../Installed.ts"
import { systemProgram } from "../programs/system.ts"
import { bubblewrap } from "./bubblewrap.ts"
import type { Plan } from "./plan.ts"
import { seatbelt } from "./seatbelt.ts"

const programs = { bubblewrap: "bwrap", seatbelt: "sandbox-exec", docker: "docker" }
const probeMs = 30_000
const trivial: Launch = { argv: ["/bin/sh", "-c", ":"], cwd: "/", hostEnv: {}, env: {} }
const empty: Plan = { roots: [], mounts: [], closed: [], watched: [] }

const argumentsOf = (backend: Backend, program: string) =>
  backend === "docker"
    ? ["version"]
    : (backend === "bubblewrap" ? bubblewrap : seatbelt)(program, trivial, empty, true).argv.slice(1)

/** The backend's program, or why it is of no use. Being installed is not enough: many systems forbid namespaces. */
const probe = (backend: Backend, configured: string | undefined) =>
  new Promise<Either.Either<string, string>>((resolve) => {
    const program = configured ?? systemProgram(programs[backend]) ?? findProgram(programs[backend])
    if (program === undefined) return resolve(Either.left(`${programs[backend]} is not installed`))
    execFile(program, argumentsOf(backend, program), { timeout: probeMs }, (error, _, stderr) =>
      resolve(error ? Either.left(`${program} fails here: ${stderr.trim() || error.code}`) : Either.right(program)),
    )
  })

export const probeOnce = () => {
  const results = new Map<string, ReturnType<typeof probe>>()
  return (backend: Backend, configured: string | undefined): Effect.Effect<Either.Either<string, string>> =>
    Effect.promise(() => {
      const key = `${backend} ${configured}`
      const result = results.get(key) ?? probe(backend, configured)
      results.set(key, result)
      return result
    })
}
