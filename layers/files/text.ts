import { sliceWhole } from "../../services/text.ts"

export type Redact = (text: string) => string

export const countOf = (text: string, part: string): number => {
  let count = 0
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++
  return count
}

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n")

const excerptChars = 400
const leadChars = 120
/** Longer than any secret that one line holds. */
export const secretChars = 4096

/** A short line whole, or a window around `at`. It masks before it cuts, since half a secret would not be recognised. */
export const excerpt = (line: string, at: number, redact: Redact): string => {
  if (line.length <= excerptChars) return line
  const start = Math.max(0, at - secretChars)
  const near = redact(line.slice(start, at + secretChars))
  const from = Math.max(0, Math.min(redact(line.slice(start, at)).length - leadChars, near.length - excerptChars))
  const to = from + excerptChars
  const window = `${from > 0 ? "…" : ""}${sliceWhole(near, from, to)}${to < near.length ? "…" : ""}`
  return `${window} [cut from ${line.length} characters, near column ${at + 1}]`
}
