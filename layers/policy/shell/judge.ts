import { entryAt } from "../../git/layout.ts"
import { ask, deny, type Finding } from "../finding.ts"
import { judgePath } from "../paths.ts"
import { isClosed, locate, type Places } from "../places.ts"
import { isWithin } from "../realPath.ts"
import type { Rules } from "../rules.ts"
import { whyForbidden } from "./forbidden.ts"
import { isTameRepository, withPlainGit } from "./git.ts"
import { phraseOf } from "./phrase.ts"
import { isCosmetic, review, textOnly } from "./reviewed.ts"
import { scan, type Step } from "./scan.ts"
import { isKnown } from "./words.ts"
import { programOf } from "./wrappers.ts"

export interface Setting {
  readonly places: Places
  readonly rules: Rules
  /** Whether a sandbox hides the protected paths. */
  readonly isConfined: boolean
  /** Whether the operator has waived approval of commands. */
  readonly isTrusted: boolean
}

/** The most that Linux passes as one argument. */
const longestCommand = 131_000

const device = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012])$/

/** A word, and the value that an option may carry within it. */
const readings = (word: string) =>
  word.startsWith("-")
    ? [word, word.slice(word.indexOf("=") + 1), ...[2, 3, 4, 5, 6, 7, 8].map((at) => word.slice(at))].filter(
        (each) => each !== "/",
      )
    : [word, word.slice(word.search(/[=@]/) + 1)]

/** No table of options is needed to tell which words are paths: any that names something is taken for one. */
const pathsNamed = ({ argv: [program = "", ...args], cwds }: Step, places: Places) => {
  if (textOnly.has(program) || program === "printf") return []
  const isDelimiter = (index: number) => /^(cut -d|sort -t|awk -F)$/.test(`${program} ${args[index - 1]}`)
  const words = args.flatMap((arg, index) => (arg === undefined || isDelimiter(index) ? [] : readings(arg)))
  return [...new Set(words)]
    .filter((word) => word !== "" && word.length < 4096 && !device.test(word))
    .flatMap((word) => cwds.flatMap((cwd) => locate(word.startsWith("~") ? `./${word}` : word, cwd) ?? []))
    .filter((real) => entryAt(real) !== undefined || isClosed(places, real))
}

const shown = ({ env, argv }: Step) =>
  [...env, ...argv]
    .map((word) => word ?? "…")
    .join(" ")
    .slice(0, 200)

const judgeStep = (given: Step, { places, rules, isConfined, isTrusted }: Setting): ReadonlyArray<Finding> => {
  const [name, ...rest] = given.argv
  const step = withPlainGit(name === undefined ? given : { ...given, argv: [programOf(name), ...rest] })
  const forbidden = whyForbidden(step, rules.hardDenies)
  if (forbidden !== undefined) return [deny(`This never runs, whoever approves: ${forbidden}.`)]
  const [program = "", ...args] = step.argv
  if (rules.onlyPrograms && !rules.onlyPrograms.includes(program) && program !== "cd") {
    return [deny(`${program || "This"} is not among the agent's allowed_commands.`)]
  }

  const folders = step.cwds.flatMap((cwd) => locate(cwd, undefined) ?? [])
  const touched = [...new Set([...folders, ...pathsNamed(step, places)])]
  const aboutPaths = touched.flatMap((real) => judgePath(real, "read", places, rules) ?? [])
  const refusals = aboutPaths.filter(({ verdict }) => verdict === "deny")
  if (refusals.length > 0 || isTrusted) return refusals

  const mayWalkIntoSecrets = () =>
    !isConfined && places.closed.some((secret) => touched.some((real) => isWithin(real, secret)) && entryAt(secret))
  const onlyReads =
    step.env.every((each) => each !== undefined && isCosmetic(each)) &&
    (textOnly.has(program) ||
      (isKnown(args) &&
        review(program, args) === true &&
        !mayWalkIntoSecrets() &&
        (!/^(git|gh)$/.test(program) || folders.every(isTameRepository))))
  if (onlyReads) return aboutPaths

  const phrase = phraseOf(step.env, step.argv)
  const reason = phrase
    ? `Not yet granted: ${phrase.subject ?? shown(step)}`
    : `Part of "${shown(step)}" is only known when it runs.`
  return [ask(reason, phrase && { kind: "command", ...phrase, places: touched })]
}

/** Judges each command in a line by itself, and each redirection as a read or write of its file. */
export const judgeCommand = (command: string, cwd: string, setting: Setting): ReadonlyArray<Finding> => {
  const { places, rules, isTrusted } = setting
  if (command.length > longestCommand) {
    return [deny(`A command has at most ${longestCommand} characters. Write a script to a file, and run that.`)]
  }
  const { steps, files, doubts, callsItself } = scan(command, cwd)
  if (callsItself) return [deny("This never runs, whoever approves: it is a fork bomb.")]
  if (steps.length === 0 && files.length === 0) doubts.add("No command was found in it.")

  const aboutFiles = files.flatMap(({ path, access, cwds }) =>
    cwds.flatMap((from) => {
      if (path !== undefined && device.test(path)) return []
      const real = path === undefined ? undefined : locate(path.startsWith("~") ? `./${path}` : path, from)
      if (real === undefined || /^\/dev\/(tcp|udp)\//.test(path ?? "")) {
        doubts.add("It redirects to or from something that is only known when it runs.")
        return []
      }
      const finding = judgePath(real, access, places, rules)
      if (finding || access === "read" || isTrusted) return finding ?? []
      // Unlike a file tool, the shell keeps no copy of what it replaces.
      const want = { kind: "command", subject: "> *", coveredBy: ["> *"], places: [real] } as const
      return ask(`It writes ${real}.`, want)
    }),
  )
  const isRestricted = rules.onlyPrograms !== undefined
  const aboutDoubts =
    isTrusted && !isRestricted ? [] : [...doubts].map((each) => (isRestricted ? deny(each) : ask(each)))
  return [...steps.flatMap((step) => judgeStep(step, setting)), ...aboutFiles, ...aboutDoubts]
}
