import * as Record from "effect/Record"
import { delimiter } from "node:path"
import type { Confined, Launch } from "../../services/Sandbox.ts"
import { isWithin, realPath } from "../paths.ts"
import { entryAt, textAt } from "../peek.ts"
import { inOrder, type Plan } from "./plan.ts"
import { hostSockets } from "./sockets.ts"

const isolation = "--die-with-parent --new-session --unshare-pid --unshare-ipc --cap-drop ALL".split(" ")
const base = "--ro-bind / / --dev /dev --proc /proc".split(" ")
const keptInRun = ["/run/media", "/run/postgresql", "/run/mysqld", "/run/opengl-driver"]

/** `/run` holds the sockets of Docker, D-Bus and systemd. It is emptied, but for what names, drives and tools need. */
const emptyRun = (searchPath: string) => {
  if (!entryAt("/run")?.isDirectory()) return []
  const kept = new Set([realPath("/etc/resolv.conf") ?? "", ...keptInRun, ...searchPath.split(delimiter)])
  const restore = (path: string) => {
    const real = path.startsWith("/run/") && entryAt(path) ? realPath(path) : undefined
    if (real === undefined) return []
    return isWithin("/run", real) ? ["--ro-bind", real, path] : ["--symlink", real, path]
  }
  return ["--tmpfs", "/run", ...[...kept].flatMap(restore)]
}

/** The sandbox's first process leads its group, and is the last child that `bwrap` made. */
const innerGroup = (pid: number) =>
  Number(textAt(`/proc/${pid}/task/${pid}/children`).trim().split(" ").at(-1)) || undefined

export const bubblewrap = (program: string, launch: Launch, plan: Plan, network: boolean): Confined => {
  // The loader's variables could name a folder that commands write, so they take effect only inside.
  const [env, loader] = Record.partition({ ...launch.hostEnv, ...launch.env }, (_, name) => name.startsWith("LD_"))
  const exempt = ["/run", "/dev", ...plan.roots, ...plan.closed.map(({ path }) => path)]
  const sockets = hostSockets().filter((socket) => !exempt.some((folder) => isWithin(folder, socket)))
  const hideFile = (path: string) => ["--ro-bind", "/dev/null", path]
  const options = [
    ...isolation,
    ...(network ? [] : ["--unshare-net"]),
    ...base,
    ...Object.entries(loader).flatMap(([name, value]) => ["--setenv", name, value]),
    ...emptyRun(env["PATH"] ?? ""),
    ...inOrder(plan).flatMap(({ path, ...entry }) => {
      if ("isWritable" in entry) return [entry.isWritable ? "--bind" : "--ro-bind", path, path]
      return entry.isFolder ? ["--tmpfs", path] : hideFile(path)
    }),
    ...plan.closed.flatMap(({ path, isFolder }) => (isFolder ? ["--remount-ro", path] : [])),
    ...sockets.flatMap(hideFile),
  ]
  return { argv: [program, ...options, "--chdir", launch.cwd, "--", ...launch.argv], env, innerGroup }
}
