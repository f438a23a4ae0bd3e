import { basename } from "node:path"
import type { Want } from "../finding.ts"
import { isRashGit } from "./git.ts"
import type { Step } from "./Step.ts"
import { isKnown, wordsOf } from "./words.ts"
import { runners } from "./wrappers.ts"

/** Programs with no subcommands: what follows the name is only what they work on. */
const plainPrograms = wordsOf(`
  mkdir touch cp mv rm rmdir ln chmod tee unzip gzip gunzip patch curl wget kill
  pytest jest vitest mocha tsc eslint prettier ruff black mypy rustfmt gofmt shellcheck`)

/** They change the shell itself, or run what an argument says. */
const exactOnly = new Set([
  ...runners,
  ...wordsOf(`
    export declare typeset local readonly unset read mapfile readarray getopts let set shopt alias trap hash enable
    source . pushd popd cd test [ printf wait find sed awk gawk mawk rg sort jq tar`),
])

const takeTwoVerbs = wordsOf("gh docker kubectl gcloud aws az run exec dlx x stash remote worktree pip mod tool")
const longestPhrase = 12

const spelled = (words: ReadonlyArray<string>) =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")

/** How many words say what the command does, as opposed to what it works on. */
const verbCount = ([program = "", first = "-", second = "-"]: ReadonlyArray<string>) => {
  if (plainPrograms.has(program)) return 1
  if (first === "-m" || takeTwoVerbs.has(program) || takeTwoVerbs.has(first)) {
    return (first === "-m" || !first.startsWith("-")) && !second.startsWith("-") ? 3 : undefined
  }
  // An option before the verb may take a value, so there is no telling where the verb is.
  return first.startsWith("-") ? undefined : 2
}

/** The grants that would cover a command. Its variables are part of it, so a new value asks again. */
export const phraseOf = ({ env, argv, loose }: Step): Pick<Want, "subject" | "coveredBy"> | undefined => {
  const isExactOnly = exactOnly.has(basename(argv[0] ?? "")) || argv.length === 0
  if (!isKnown(argv) || !isKnown(env)) return undefined
  const fixed = argv.length - loose
  if (loose > 0 && fixed < (plainPrograms.has(argv[0] ?? "") ? 1 : 2)) return undefined
  const exact = spelled([...env, ...argv])
  if (isExactOnly) return { subject: exact, coveredBy: [exact] }
  if (basename(argv[0] ?? "") === "git" && isRashGit(argv.slice(1))) return { subject: undefined, coveredBy: [exact] }
  const starting = (count: number) => `${spelled([...env, ...argv.slice(0, count)])} *`
  const count = verbCount(argv)
  return {
    subject: count === undefined || count > fixed ? exact : starting(count),
    coveredBy: [exact, ...argv.slice(0, Math.min(fixed, longestPhrase)).map((_, index) => starting(index + 1))],
  }
}
