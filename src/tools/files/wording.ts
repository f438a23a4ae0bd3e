import * as Effect from "effect/Effect"
import { currentCaller } from "../../../services/Caller.ts"
import type { Found } from "../../../services/Files.ts"
import { inlineLimit } from "../../tool/present.ts"

const notesChars = 400
const listedSkips = 3

/** The characters left for the body of a result, so that with its notes it is shown whole. */
export const room: Effect.Effect<number> = Effect.map(currentCaller, (caller) =>
  Math.max(inlineLimit(caller) - notesChars, inlineLimit(caller) / 2),
)

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

/** The first rows, as many as fit and at least one. */
export const fitting = (rows: ReadonlyArray<string>, chars: number): ReadonlyArray<string> => {
  let left = chars
  const end = rows.findIndex((row) => (left -= row.length + 1) < 0)
  return end < 0 ? rows : rows.slice(0, Math.max(1, end))
}

export const notSearched = (includeIgnored: boolean | undefined, ...others: ReadonlyArray<string>): string => {
  const ignored = includeIgnored ? [] : ["what .gitignore or .ignore excludes (set include_ignored)"]
  return `Not searched: ${[...ignored, ...others, ".git", "symbolic links", "protected paths"].join(", ")}.`
}

/** One row for each item found, and then what was cut or skipped. */
export const searchResult = <A>(found: Found<A>, rows: ReadonlyArray<string>, whenEmpty: string) =>
  Effect.map(room, (chars) => {
    const { skipped } = found
    const some = skipped.slice(0, listedSkips).map((each) => each.slice(0, 300))
    const skips = skipped.length > 0 ? `[${skipped.length} could not be searched: ${some.join("; ")}]` : ""
    const shown = fitting(rows, chars - skips.length)
    const truncated = found.truncated || shown.length < rows.length
    const cut = truncated ? `[Cut after ${counted(shown.length, "line")}: there are more. Narrow the search.]` : ""
    return {
      output: [shown.join("\n") || whenEmpty, cut, skips].filter(Boolean).join("\n"),
      data: { items: found.items.slice(0, shown.length), truncated, skipped },
    }
  })
