import { resolve } from "node:path"
import { type For, forEachChild, type SyntaxNode, type Word } from "unbash"
import { entryAt } from "../../peek.ts"
import { type Arg, expand, isKnown, isWild, type Variables, variableOf, wordsOf } from "./words.ts"

/** They can change a variable, or how the shell expands it. */
const setters = wordsOf(`read readarray mapfile declare typeset local export readonly unset getopts let wait
  source . eval trap alias shopt enable command builtin`)

export const maySetVariables = ([program, option = ""]: ReadonlyArray<Arg>): boolean =>
  program === undefined || setters.has(program) || (program === "printf" && !/^[^-]/.test(option))

const anyNode = (root: SyntaxNode, test: (node: SyntaxNode) => boolean) => {
  const pending = [root]
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (test(node)) return true
    forEachChild(node, (child) => void pending.push(child))
  }
  return false
}

/** A wildcard that matches nothing stays as it is written, and only a star is kept exactly. */
const valuesOf = (word: Word, cwds: ReadonlyArray<string>, variables: Variables): ReadonlyArray<Arg> => {
  const values = expand(word, cwds, variables)
  if (!isWild(word)) return values
  if (word.parts?.some((part) => part.type === "Glob" && part.kind !== "star")) return [undefined]
  const written = expand(word, [], variables)
  const surelyMatches =
    written.length === 1 && cwds.every((cwd) => values.some((each) => each && entryAt(resolve(cwd, each))))
  return surelyMatches ? values : [...new Set([...values, ...written])]
}

/** Every value that a loop's variable may take, if its body reads the variable and never assigns it. */
export const roundsOf = (
  { name: { value: name }, wordlist, body }: For,
  cwds: ReadonlyArray<string>,
  variables: Variables,
): ReadonlyArray<string> | undefined => {
  const assigns = (node: SyntaxNode) =>
    (node.type === "Assignment" && node.name === name) || (node.type === "For" && node.name.value === name)
  if (!wordlist || anyNode(body, assigns) || !anyNode(body, (node) => variableOf(node) === name)) return undefined
  const values = wordlist.flatMap((word) => valuesOf(word, cwds, variables))
  return values.length > 0 && isKnown(values) ? values : undefined
}
