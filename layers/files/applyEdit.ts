import * as Either from "effect/Either"
import type { Edit } from "../../services/Files.ts"
import { mask } from "../../services/Redactor.ts"
import { nearMiss } from "./nearMiss.ts"
import { countOf, type Redact, withLf } from "./text.ts"

export interface Applied {
  readonly text: string
  readonly replacements: number
}

/** Offsets are into the text with LF line ends. */
interface Splices {
  readonly starts: ReadonlyArray<number>
  readonly removed: number
  readonly added: string
}

const listedMatches = 10
const maxResultChars = 64 * 1024 * 1024

const startsOf = (text: string, part: string, step: number, limit = Infinity) => {
  const starts: Array<number> = []
  for (let at = text.indexOf(part); at >= 0 && starts.length < limit; at = text.indexOf(part, at + step))
    starts.push(at)
  return starts
}

export const commonPrefix = (a: string, b: string): number => {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** Leaves out what the two texts share at either end, so that those lines keep their own line ends. */
const narrowed = (starts: ReadonlyArray<number>, oldText: string, newText: string): Splices => {
  const head = commonPrefix(oldText, newText)
  const most = Math.min(oldText.length, newText.length) - head
  let tail = 0
  while (tail < most && oldText.at(-1 - tail) === newText.at(-1 - tail)) tail++
  return {
    starts: starts.map((start) => start + head),
    removed: oldText.length - head - tail,
    added: newText.slice(head, newText.length - tail),
  }
}

const replacing = (text: string, oldText: string, newText: string, all: boolean, redact: Redact) => {
  if (oldText === "") return Either.left("The old text is empty. Give the text to replace, or write the whole file.")
  if (oldText === newText) return Either.left("The old and the new text are the same.")
  if (countOf(newText, mask) > countOf(oldText, mask) && !newText.includes(oldText)) {
    return Either.left(`It would swap real text for ${mask}, which only stands for a hidden value.`)
  }
  // Matches that overlap are as ambiguous as any others.
  const starts = all ? startsOf(text, oldText, oldText.length) : startsOf(text, oldText, 1, listedMatches)
  if (starts.length === 0) return Either.left(`The old text was not found. ${nearMiss(text, oldText, newText, redact)}`)
  if (starts.length === 1 || all) return Either.right(narrowed(starts, oldText, newText))
  const lines = new Set(starts.map((start) => countOf(text.slice(0, start), "\n") + 1))
  const times = Math.max(starts.length, countOf(text, oldText))
  return Either.left(
    `The old text occurs ${times} times, on line${lines.size > 1 ? "s" : ""} ${[...lines].join(", ")}` +
      `${times > starts.length ? " and later" : ""}. Include the text around the one you mean, or replace all.`,
  )
}

const inserting = (text: string, afterLine: number | "end", newText: string): Either.Either<Splices, string> => {
  const ends = startsOf(text, "\n", 1)
  const isOpen = text !== "" && !text.endsWith("\n")
  const total = ends.length + Number(isOpen)
  const line = afterLine === "end" ? total : afterLine
  if (line > total) return Either.left(`Line ${line} is past the end: there are ${total}.`)
  const lines = newText.replace(/\n$/, "")
  return Either.right(
    isOpen && line === total
      ? { starts: [text.length], removed: 0, added: `\n${lines}` }
      : { starts: [(ends[line - 1] ?? -1) + 1], removed: 0, added: `${lines}\n` },
  )
}

/** Makes the splices in the text as it is saved. New lines end like the line on which they begin. */
const splice = (saved: string, { starts, removed, added }: Splices) => {
  let passed = 0
  let nextCr = saved.indexOf("\r\n")
  const savedOffset = (offset: number) => {
    for (; nextCr >= 0 && nextCr - passed < offset; passed++) nextCr = saved.indexOf("\r\n", nextCr + 2)
    return offset + passed
  }
  const lastEnd = saved.lastIndexOf("\n")
  const addedWithCr = added.replaceAll("\n", "\r\n")
  const parts: Array<string> = []
  let done = 0
  let lineEnd = -1
  for (const start of starts) {
    const from = savedOffset(start)
    if (from > lineEnd) lineEnd = from > lastEnd ? lastEnd : saved.indexOf("\n", from)
    parts.push(saved.slice(done, from), saved[lineEnd - 1] === "\r" ? addedWithCr : added)
    done = savedOffset(start + removed)
  }
  return parts.join("") + saved.slice(done)
}

/** Gives the edited text, or says why the edit cannot be made. */
export const applyEdit = (saved: string, edit: Edit, redact: Redact): Either.Either<Applied, string> => {
  const text = withLf(saved)
  const planned: Either.Either<Splices, string> =
    "afterLine" in edit
      ? inserting(text, edit.afterLine, withLf(edit.newText))
      : replacing(text, withLf(edit.oldText), withLf(edit.newText), edit.all === true, redact)
  return Either.flatMap(planned, (splices) =>
    saved.length + splices.starts.length * (splices.added.length - splices.removed) > maxResultChars
      ? Either.left(`The result would be over the limit of ${maxResultChars} characters.`)
      : Either.right({ text: splice(saved, splices), replacements: splices.starts.length }),
  )
}
