import { readdirSync } from "node:fs"
import { homedir } from "node:os"
import { isAbsolute, sep } from "node:path"
import type { CommandArgument, SyntaxNode, Word, WordPart } from "unbash"

/** An argument as the program will get it, or `undefined` where only running the command would tell. */
export type Arg = string | undefined

/** The loop variables whose present value is known. */
export type Variables = ReadonlyMap<string, string>

const mostMatches = 5000

// Wildcards stand in a value as two characters that no command holds, so that a quoted `*` stays a star.
const anyText = "\0"
const anyChar = "\u0001"
const hasWildcard = (value: string) => value.includes(anyText) || value.includes(anyChar)

const product = (lists: ReadonlyArray<ReadonlyArray<string> | undefined>): ReadonlyArray<string> | undefined =>
  lists.reduce(
    (heads, tails) =>
      heads && tails && heads.length * tails.length <= mostMatches
        ? heads.flatMap((head) => tails.map((tail) => head + tail))
        : undefined,
    [""],
  )

export const variableOf = (node: SyntaxNode): string | undefined =>
  node.type === "SimpleExpansion" || node.type === "ParameterExpansion"
    ? /^\$\{?(\w+)\}?$/.exec(node.text)?.[1]
    : undefined

const valuesOf = (part: WordPart, variables?: Variables, isQuoted = false): ReadonlyArray<string> | undefined => {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [part.value]
    case "DoubleQuoted":
      return product(part.parts.map((each) => valuesOf(each, variables, true)))
    case "Glob":
      if (part.kind === "bracket") return /^\[[!^]?[\w-]+\]$/.test(part.text) ? [anyChar] : undefined
      return [part.kind === "star" ? anyText : anyChar]
    case "BraceExpansion":
      return /^\{[\w./-]+(,[\w./-]+)+\}$/.test(part.text) ? part.text.slice(1, -1).split(",") : undefined
    default: {
      const name = variableOf(part) ?? ""
      const value = name === "HOME" ? homedir() : variables?.get(name)
      // Outside quotes, the shell splits a value, matches it against files, and drops an empty one.
      return value === undefined || hasWildcard(value) || (!isQuoted && /^$|[\s*?[(\\]/.test(value))
        ? undefined
        : [value]
    }
  }
}

const namesIn = (folder: string) => {
  try {
    return ["..", ...readdirSync(folder)]
  } catch {
    return []
  }
}

/** Linear in the name for each piece, where a regular expression could backtrack for minutes. */
const matches = (pattern: string, name: string) => {
  if (name.startsWith(".") && !pattern.startsWith(".")) return false
  let from = 0
  const pieces = pattern.split(anyText)
  // A wildcard for one character may take several bytes, so it is read as one for any text.
  return pieces
    .flatMap((piece) => piece.split(anyChar))
    .every((piece, index, all) => {
      const at = index === all.length - 1 ? name.length - piece.length : name.indexOf(piece, from)
      const fits = at >= from && name.startsWith(piece, at) && (index > 0 || at === 0)
      from = at + piece.length
      return fits
    })
}

/** At least all that the shell would match, since a file's name can be an option or a link. */
const glob = (pattern: string, cwd: string): ReadonlyArray<Arg> => {
  let found = [""]
  for (const [index, segment] of pattern.split("/").entries()) {
    const heads = index === 0 ? found : found.map((head) => `${head}/`)
    found = heads.flatMap((head) =>
      hasWildcard(segment)
        ? namesIn(isAbsolute(head) ? head : cwd + sep + head).flatMap((name) =>
            matches(segment, name) ? head + name : [],
          )
        : head + segment,
    )
    if (found.length > mostMatches) return [undefined]
  }
  return found
}

/** The arguments that a word can become in any of these folders. */
export const expand = (word: Word, cwds: ReadonlyArray<string>, variables?: Variables): ReadonlyArray<Arg> => {
  // Braces and a continued line are undone first, so they can lengthen the name of a variable.
  if (/\$\w+(\{|\\\n)/.test(word.text)) return [undefined]
  const values = word.parts ? product(word.parts.map((part) => valuesOf(part, variables))) : [word.value]
  const isFromHome = /^~(\/|$)/.test(word.text)
  if (values === undefined || (!isFromHome && /^~|^\w+=~/.test(word.text))) return [undefined]
  return values.flatMap((each) => {
    const value = isFromHome ? homedir() + each.slice(1) : each
    if (!hasWildcard(value)) return value
    const found = [...new Set(cwds.flatMap((cwd) => glob(value, cwd)))]
    return found.length > 0 ? found : value.replaceAll(anyText, "*").replaceAll(anyChar, "?")
  })
}

export const isWild = (word: CommandArgument): word is Word =>
  word.type === "Word" && word.parts?.some(({ type }) => type === "Glob") === true

export const isKnown = (args: ReadonlyArray<Arg>): args is ReadonlyArray<string> => !args.includes(undefined)

export const wordsOf = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/))
