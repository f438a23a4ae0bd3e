import { mask } from "../../services/Redactor.ts"
import { excerpt, type Redact } from "./text.ts"

const shownLines = 12
const comparedLines = 40

/** A line without what is easily mistyped: spacing, the shape of quotes and dashes, and the form of accents. */
const loosely = (line: string) =>
  line
    .normalize("NFKC")
    .replace(/[\s\p{Cf}]+/gu, "")
    .replace(/[‘’“”"]/g, "'")
    .replace(/\p{Pd}/gu, "-")

const wordsOf = (line: string) => line.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []

/** The line at which the wanted lines share the most words with the file's, if they share at least half. */
const closestStart = (lines: ReadonlyArray<string>, wanted: ReadonlyArray<string>) => {
  const rows = new Map<string, Set<number>>()
  let possible = 0
  for (const [row, line] of wanted.slice(0, comparedLines).entries()) {
    for (const word of new Set(wordsOf(line))) {
      rows.set(word, (rows.get(word) ?? new Set<number>()).add(row))
      possible++
    }
  }
  const scores = new Uint32Array(lines.length)
  for (const [index, line] of lines.entries()) {
    for (const word of new Set(wordsOf(line))) {
      for (const row of rows.get(word) ?? []) if (index >= row) scores[index - row] = (scores[index - row] ?? 0) + 1
    }
  }
  const best = scores.reduce((a, b) => Math.max(a, b), 0)
  return best > 0 && best * 2 >= possible ? scores.indexOf(best) : undefined
}

/** Why `oldText` is not in the text, and what is there instead. All three have LF line ends. */
export const nearMiss = (text: string, oldText: string, newText: string, redact: Redact): string => {
  if (oldText.includes(mask))
    return `${mask} stands for a hidden value and is not in the file. Match the text beside it.`
  const unnumbered = oldText.replace(/^ *\d+\t/gm, "")
  if (unnumbered !== oldText && text.includes(unnumbered))
    return "Leave out the line numbers: they are not in the file."

  const lines = text.split("\n")
  const wanted = oldText.replace(/^\n+|\n+$/g, "").split("\n")
  const applied =
    newText.trim() !== "" && text.includes(newText) ? "The new text is there: was this edit made already? " : ""
  const start = closestStart(lines, wanted)
  if (start === undefined) return `${applied}Nothing like it is there. Read the file again.`

  const found = lines.slice(start, start + wanted.length)
  const isCosmetic = loosely(found.join("")).includes(loosely(oldText))
  const firstDifferent = wanted.findIndex((line, row) => !found[row]?.includes(line))
  const from = Math.max(0, Math.min(firstDifferent - 2, found.length - shownLines))
  const shown = found.slice(from, from + shownLines).map((line, row) => {
    const at = line.indexOf(wanted[from + row]?.trim().slice(0, 12) ?? "")
    return `${start + from + row + 1}\t${excerpt(line, Math.max(0, at), redact)}`
  })
  const lead = isCosmetic ? "This differs only in whitespace, quotes, dashes or accents" : "The closest text is"
  return `${applied}${lead}:\n${shown.join("\n")}`
}
