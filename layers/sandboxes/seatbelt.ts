import type { Confined, Launch } from "../../services/Sandbox.ts"
import { inOrder, type Plan } from "./plan.ts"

export const seatbelt = (program: string, launch: Launch, plan: Plan, network: boolean): Confined => {
  // Paths go in as parameters, so that no name can be read as a rule.
  const paths: Array<string> = []
  const param = (path: string) => `(param "P${paths.push(path) - 1}")`
  // The last rule that matches decides.
  const rules = [
    "(version 1)",
    "(allow default)",
    // Each of these has a program started outside the sandbox.
    "(deny appleevent-send lsopen job-creation)",
    "(deny file-write*)",
    '(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (regex #"^/dev/(fd/|ttys)"))',
    ...inOrder(plan).flatMap(({ path, ...entry }) => {
      const below = `(subpath ${param(path)})`
      if (!("isWritable" in entry)) return `(deny file-read* file-write* ${below})`
      return [`(allow file-read* ${below})`, `(${entry.isWritable ? "allow" : "deny"} file-write* ${below})`]
    }),
    ...plan.mounts.map(({ path }) => `(deny file-write-unlink (literal ${param(path)}))`),
    ...(network
      ? [
          "(deny network-outbound (remote unix-socket))",
          '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))',
          ...plan.roots.map((path) => `(allow network-outbound (remote unix-socket (subpath ${param(path)})))`),
        ]
      : ["(deny network*)"]),
  ]
  const definitions = paths.flatMap((path, index) => ["-D", `P${index}=${path}`])
  return {
    argv: [program, "-p", rules.join("\n"), ...definitions, "--", ...launch.argv],
    env: { ...launch.hostEnv, ...launch.env },
  }
}
