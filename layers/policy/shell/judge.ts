import { isWithin } from "../../paths.ts"
import { entryAt } from "../../peek.ts"
import { ask, deny, type Finding } from "../finding.ts"
import { judgePath, runsLater } from "../paths.ts"
import { locate, type Places } from "../places.ts"
import type { Rules } from "../rules.ts"
import { whyForbidden } from "./forbidden.ts"
import { isTameRepository, withPlainGit } from "./git.ts"
import { couldBeRead, couldBeWritten, device, isPerProcess, pathsNamed } from "./operands.ts"
import { phraseOf } from "./phrase.ts"
import { isCosmetic, review, textOnly } from "./reviewed.ts"
import { scan } from "./scan.ts"
import type { Step } from "./Step.ts"
import { isTampered } from "./tampering.ts"
import { isKnown, wordsOf } from "./words.ts"
import { programOf } from "./wrappers.ts"

export interface Setting {
  readonly places: Places
  readonly rules: Rules
  /** Whether a sandbox hides the protected paths. */
  readonly isConfined: boolean
  /** Whether the operator has waived approval of commands. */
  readonly isTrusted: boolean
  /** The `PATH` that the command will have. */
  readonly searchPath: string
}

/** The most that Linux passes as one argument. */
const longestCommand = 131_000

/** They write the files that they name. */
const writers = wordsOf("cp mv ln tee touch install rsync chmod patch curl wget unzip tar dd")

const shown = ({ env, argv }: Step) =>
  [...env, ...argv]
    .map((word) => word ?? "…")
    .join(" ")
    .slice(0, 200)

const judgeStep = (given: Step, setting: Setting): ReadonlyArray<Finding> => {
  const { places, rules, isConfined, isTrusted, searchPath } = setting
  const [name, ...rest] = given.argv
  const step = withPlainGit(name === undefined ? given : { ...given, argv: [programOf(name), ...rest] })
  const forbidden = whyForbidden(step, rules.hardDenies)
  if (forbidden !== undefined) return [deny(`This never runs, whoever approves: ${forbidden}.`)]
  const [program = "", ...args] = step.argv
  const isNamed = step.loose === 0 || step.loose < step.argv.length
  if (rules.onlyPrograms && !(isNamed && (rules.onlyPrograms.includes(program) || program === "cd"))) {
    return [deny(`${program || "This"} is not among the agent's allowed_commands.`)]
  }

  const folders = step.cwds.flatMap((cwd) => locate(cwd, undefined) ?? [])
  const named = pathsNamed(step)
  const touched = [...new Set([...folders, ...named.filter((real) => couldBeRead(real, places))])]
  const aboutPaths = touched.flatMap((real) => judgePath(real, "read", places, rules) ?? [])
  const refusals = aboutPaths.filter(({ verdict }) => verdict === "deny")
  if (refusals.length > 0) return refusals
  const aboutWrites = (writers.has(program) ? named : [])
    .filter(runsLater)
    .map((real) => ask(`It may write ${real}, which can run code later without a prompt.`))
  if (isTrusted) return aboutWrites

  const mayWalkIntoSecrets = () =>
    !isConfined &&
    [...places.closed, `/proc/${process.pid}`].some(
      (secret) => touched.some((real) => isWithin(real, secret)) && entryAt(secret),
    )
  // Given a folder, it follows the links in it.
  const comparesFolders = () => program === "diff" && named.some((real) => entryAt(real)?.isDirectory())
  const onlyReads =
    isNamed &&
    step.env.every((each) => each !== undefined && isCosmetic(each)) &&
    (textOnly.has(program) ||
      (isKnown(args) &&
        review(program, args, step.loose) &&
        !args.some(isPerProcess) &&
        !comparesFolders() &&
        !isTampered(program, folders, searchPath, places.roots.write) &&
        !mayWalkIntoSecrets() &&
        (!/^(git|gh)$/.test(program) || folders.every(isTameRepository))))
  if (onlyReads) return aboutPaths

  const phrase = phraseOf(step)
  const reason = phrase
    ? `Not yet granted: ${phrase.subject ?? shown(step)}`
    : `Part of "${shown(step)}" is only known when it runs.`
  const reached = [...touched, ...named.filter(couldBeWritten)]
  const question = ask(reason, phrase && { kind: "command", ...phrase, places: reached })
  return [{ ...question, isOnlyUngranted: true }, ...aboutWrites]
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
      if (real === undefined || /^\/dev\/(tcp|udp)\//.test(path ?? "") || isPerProcess(path ?? "")) {
        doubts.add("It reads or writes something that is only known when it runs.")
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
