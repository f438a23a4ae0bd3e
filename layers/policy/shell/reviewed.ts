import { basename } from "node:path"
import { gitOnlyReads } from "./git.ts"
import { wordsOf } from "./words.ts"

type Review = (args: ReadonlyArray<string>) => boolean

const always: Review = () => true
const without =
  (refused: RegExp): Review =>
  (args) =>
    !args.some((arg) => refused.test(arg))
const only =
  (form: RegExp): Review =>
  (args) =>
    form.test(args.join(" "))
const each = (names: string, review: Review) => [...wordsOf(names)].map((name) => [name, review] as const)

/** These treat every argument as text, so even one that is unknown, or looks like a path, is harmless. */
export const textOnly = wordsOf("echo true false : basename dirname tr seq sleep expr exit")

export const takesOnlyText = (program: string): boolean =>
  textOnly.has(basename(program)) || basename(program) === "printf"

const address = String.raw`(\d+|\$|/[^/\\[]*(\\.[^/\\[]*)*/)`
const substitution = String.raw`s([/|#])((?!\5)[^\\[]|\\.|\[[^\]/|#[\\]+\])*\5((?!\5)[^\\]|\\.)*\5[gIp\d]*`
const sedCommand = new RegExp(`^\\s*(?:${address}(?:,(?:\\+\\d+|${address}))?)?!?(?:[pdq=]|${substitution})\\s*$`)

/** Printing, deleting and substituting on the way through; never `-i`, or a command that writes or runs. */
const sed: Review = (args) => {
  const [script, ...files] = args.filter((arg) => !/^-[nEr]+$/.test(arg))
  if (script === undefined || script.includes("\n") || files.some((file) => file.startsWith("-"))) return false
  return script.split(";").every((part) => sedCommand.test(part))
}

const awk: Review = (args) => {
  const [program = "-", ...files] = args[0] === "-F" ? args.slice(2) : args.slice(/^-F./.test(args[0] ?? "") ? 1 : 0)
  const mayRedirect = /print[^}]*>|print.*["/#].*>/s
  return (
    !/^-|system|getline|ARG[VC]|SYMTAB|[|@\\]\n|[|@]/.test(program) &&
    !mayRedirect.test(program) &&
    without(/^(-|\/inet)/)(files)
  )
}

const operandsAtMost =
  (most: number): Review =>
  (args) => {
    // BSD's programs take whatever follows the first operand for another.
    const first = args.findIndex((arg) => /^(--?$|[^-]|$)/.test(arg))
    return first < 0 || args.length - first <= most
  }

const version = only(/^(--version|-V)$/)
const listsFromFile = /^--f(i(l(es?.*)?)?)?(=|$)/

/**
 * Programs that only read, each with the options that would make it write, run something, follow links out of a
 * tree, or take more paths from a file. GNU programs accept any unambiguous start of a long option.
 */
const reviews = new Map<string, Review>([
  ...each("cd pwd cat tac nl head tail cut paste comm cmp rev fold column od stat df", always),
  ...each("realpath readlink which type whoami id groups uname arch uptime free nproc", always),
  ["wc", without(listsFromFile)],
  ["du", without(new RegExp(`${listsFromFile.source}|^(--der|-\\w*L)`))],
  ["strings", without(/^@/)],
  ...each("md5sum sha1sum sha256sum sha512sum shasum cksum", without(/^(--c|-\w*c)/)),
  ...each("grep egrep fgrep", without(/^(--der|-\w*[RS])/)),
  ...each("test [", without(/^-[vR]$/)),
  ...each("awk gawk mawk", awk),
  ...each("python python3 pip pip3 ruby gcc g++ clang make cmake rustc cargo docker deno bun tsc", version),
  ["node", only(/^(--version|-v)$/)],
  ["go", only(/^version$/)],
  ["java", only(/^--?version$/)],
  ["npm", only(/^(--version|-v|(ls|list)( (--depth[= ]\d+|--all|--json|@?\w[\w./-]*))*)$/)],
  ["command", only(/^-[vV] /)],
  ["set", only(/^(-[eux]+|-[eux]*o pipefail)( -[eux]*o pipefail)?$/)],
  ["printf", ([format = ""]) => !format.startsWith("-") && !/%[^a-zA-Z]*[hjlLtz]*n/.test(format)],
  ["hostname", only(/^(-[sf])?$/)],
  ["date", (args) => args.every((arg) => /^(\+|-u$|-R$|-I|--iso-8601|--utc$)/.test(arg))],
  // Its `e` prints the environment of every process.
  ["ps", (args) => args.every((arg) => /^(aux?w*|-[eAfw]+|-p|\d+)$/.test(arg))],
  ["ls", without(/^(--der|-\w*L)/)],
  ["tree", without(/^(--from|-\w*[olR])/)],
  ["file", without(/^(--(c|f|m|u)|-\w*[CfmzZ])/)],
  ["diff", without(/^(--(rec|pag)|-\w*[rl])/)],
  ["sort", without(/^(--(o|c[o]|t|fil)|-\w*[oT])/)],
  ["uniq", operandsAtMost(1)],
  ["xxd", (args) => operandsAtMost(1)(args) && without(/^-+r/)(args) && !args.at(-1)?.startsWith("-")],
  ["jq", without(/^(--(from-file|run-tests|library-path)|-\w*[fL])|\b(import|include)\s*"/)],
  ["rg", without(/^(--(pre|hostname-bin|search-zip|follow)(=|$)|-\w*[zL])/)],
  ["find", without(/^-(exec|ok|delete|fprint|fls|follow|files0|L$)/)],
  ["sed", sed],
  ["git", gitOnlyReads],
  [
    "gh",
    (args) =>
      only(/^(pr|issue|run|release) (view|list|status|diff|checks)( |$)/)(args) &&
      without(/^(--web|-\w*[wR]|--repo)|:\/\//)(args),
  ],
])

/** Whether the program is on the reviewed list and these arguments keep it to reading, whichever loose one comes first. */
export const review = (program: string, args: ReadonlyArray<string>, loose: number): boolean => {
  const passes = reviews.get(program)
  if (!passes?.(args)) return false
  const fixed = args.slice(0, args.length - loose)
  return loose === 0 || (passes(fixed) && args.slice(-loose).every((arg) => passes([...fixed, arg])))
}

/** Variables that change only how output looks. */
export const isCosmetic = (assignment: string): boolean =>
  /^(LC_[A-Z]+|LANG|TZ|NO_COLOR|FORCE_COLOR|COLUMNS|CI)=[\w.+-]*$|^(GIT_)?PAGER=cat$/.test(assignment)
