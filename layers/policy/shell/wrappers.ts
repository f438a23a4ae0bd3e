import { basename } from "node:path"
import { type Arg, wordsOf } from "./words.ts"

export const shells = wordsOf("sh bash dash zsh ksh ash fish")

/** The name by which a program is judged. One from a system folder is the same as one found on the PATH. */
export const programOf = (name: string): string => (/^(\/usr)?\/s?bin\/[^/]+$/.test(name) ? basename(name) : name)

/** For each program that runs the rest of its line: its own options, in the forms that change nothing that matters. */
const ownOptions = new Map(
  Object.entries({
    timeout: /^((-[ks] \w+|--(signal|kill-after)=\w+|--foreground|--preserve-status) )*[\d.]+[smhd]? /,
    nice: /^(-n -?\d+ |-\d+ )?/,
    stdbuf: /^(-[ioe]\w+ )+/,
    env: /^/,
    command: /^/,
    builtin: /^/,
    exec: /^/,
    time: /^(-[pv] )?/,
    xargs: /^((-[0rt]|-[nPL] ?\d+|--null|--no-run-if-empty) )*/,
  }),
)

/** These run what their arguments say, so a grant covers only the very same line. */
export const runners = new Set([
  ...ownOptions.keys(),
  ...shells,
  ...wordsOf("nohup setsid watch parallel flock ionice taskset chroot unshare nsenter strace script busybox su-exec"),
])

export type Inner =
  | { readonly script: string }
  | { readonly argv: ReadonlyArray<Arg>; readonly env: ReadonlyArray<Arg> }

/** What a wrapper runs, where that is plain to see. */
export const unwrap = ([name, ...args]: ReadonlyArray<Arg>): Inner | undefined => {
  const program = programOf(name ?? "")
  const [flag = "", script] = args
  if (program === "bash" || program === "sh") {
    return /^-[eux]*c$/.test(flag) && script !== undefined && !/^[-+]/.test(script) ? { script } : undefined
  }
  const line = args.map((arg) => `${arg === undefined || arg.includes(" ") ? "?" : arg} `).join("")
  const own = ownOptions.get(program)?.exec(line)?.[0]
  if (own === undefined) return undefined
  const rest = args.slice(own.split(" ").length - 1)
  const start = program === "env" ? rest.findIndex((arg) => !/^\w+=/.test(arg ?? "")) : 0
  if (rest[start]?.startsWith("-") !== false) return undefined
  return { env: rest.slice(0, start), argv: [...rest.slice(start), ...(program === "xargs" ? [undefined] : [])] }
}
