import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { homedir } from "node:os"
import type { Confined, Launch } from "../../services/Sandbox.ts"
import { systemPath } from "../programs/system.ts"
import type { Plan } from "./plan.ts"

export interface Container {
  readonly image: string
  readonly options: ReadonlyArray<string>
  /** Where a host path is in the container, if it is there at all. */
  readonly place: (path: string) => string | undefined
}

const hardening = "--rm --init --interactive --cap-drop ALL --security-opt no-new-privileges".split(" ")
const removalMs = 10_000

/** `--mount` takes one line of CSV. */
const mount = (...fields: ReadonlyArray<string>) => [
  "--mount",
  fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(","),
]

const bind = (source: string, target: string, isWritable: boolean) =>
  mount("type=bind", `source=${source}`, `target=${target}`, ...(isWritable ? [] : ["readonly"]))

export const docker = (program: string, launch: Launch, plan: Plan, { image, options, place }: Container): Confined => {
  const name = `chela-${randomUUID()}`
  const placed = <A extends { readonly path: string }>(entries: ReadonlyArray<A>) =>
    entries.flatMap((entry) => {
      const target = place(entry.path)
      return target ? { ...entry, target } : []
    })
  const clientEnv = Object.entries(process.env).filter(([key]) => key.startsWith("DOCKER_"))
  const env = {
    HOME: homedir(),
    PATH: systemPath,
    ...Object.fromEntries(clientEnv.map(([key, value = ""]) => [key, value])),
    ...launch.env,
  }
  const args = [
    ...hardening,
    ...options,
    `--name=${name}`,
    `--user=${process.getuid?.()}:${process.getgid?.()}`,
    ...placed(plan.mounts).flatMap(({ path, target, isWritable }) => bind(path, target, isWritable)),
    // Not `readonly`, because Docker must make the mount points of the exceptions within.
    ...placed(plan.closed).flatMap(({ target, isFolder }) =>
      isFolder ? mount("type=tmpfs", `target=${target}`, "tmpfs-mode=0555") : bind("/dev/null", target, false),
    ),
    // By name only, so that no value shows in the list of processes.
    ...Object.keys(launch.env).flatMap((key) => ["--env", key]),
    "--env=HOME=/tmp",
    `--workdir=${place(launch.cwd) ?? "/"}`,
  ]
  // Killing the client leaves its container running.
  const afterwards = () =>
    new Promise<ReadonlyArray<string>>((resolve) =>
      execFile(program, ["rm", "--force", name], { env, timeout: removalMs }, () => resolve([])),
    )
  return { argv: [program, "run", ...args, "--", image, ...launch.argv], env, afterwards }
}
