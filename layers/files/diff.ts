import { formatPatch, structuredPatch, type StructuredPatchHunk } from "diff"
import type { Edited } from "../../services/Files.ts"
import { commonPrefix } from "./applyEdit.ts"
import { countOf, excerpt, type Redact } from "./text.ts"

const context = 3
const maxChangedLines = 1000
const maxDiffChars = 200_000
const previewLines = 40
const previewChars = 3000
const blockChars = 4096

/** How much of the two texts, in whole lines at each end, lies too far from any change to be worth comparing. */
const margins = (before: string, after: string) => {
  const most = Math.min(before.length, after.length)
  const endBlock = (text: string, skip: number) => text.slice(text.length - skip - blockChars, text.length - skip)
  let head = 0
  let tail = 0
  while (head + blockChars < most && before.slice(head, head + blockChars) === after.slice(head, head + blockChars)) {
    head += blockChars
  }
  while (head + tail + blockChars < most && endBlock(before, tail) === endBlock(after, tail)) tail += blockChars
  let end = before.length - tail
  for (let line = 0; line <= context; line++) {
    head = head < 2 ? 0 : before.lastIndexOf("\n", head - 2) + 1
    end = before.indexOf("\n", end) + 1 || before.length
  }
  return { head, tail: before.length - end }
}

const previewOf = (hunks: ReadonlyArray<StructuredPatchHunk>, redact: Redact) => {
  const total = hunks.reduce((sum, { lines }) => sum + lines.length + 1, 0)
  const shown: Array<string> = []
  let left = previewChars
  for (const { oldStart, oldLines, newStart, newLines, lines } of hunks) {
    for (const line of [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines]) {
      if (shown.length === previewLines || left < 0) return `${shown.join("\n")}\n[${total - shown.length} more lines]`
      const sign = line.charAt(0)
      const body = line.slice(1).replace(/\r$/, "")
      const other = lines.find((each) => each[0] === (sign === "+" ? "-" : sign === "-" ? "+" : undefined))
      const text = sign + excerpt(body, commonPrefix(body, other?.slice(1) ?? ""), redact)
      shown.push(text)
      left -= text.length
    }
  }
  return shown.join("\n")
}

export const diffOf = (
  path: string,
  before: string,
  after: string,
  redact: Redact,
): Pick<Edited, "diff" | "preview"> => {
  const { head, tail } = margins(before, after)
  const middle = (text: string) => text.slice(head, text.length - tail)
  const options = { context, maxEditLength: maxChangedLines }
  const patch = structuredPatch(`a/${path}`, `b/${path}`, middle(before), middle(after), undefined, undefined, options)
  if (patch === undefined) return { diff: undefined, preview: `[Over ${maxChangedLines} lines changed.]` }
  const skipped = countOf(before.slice(0, head), "\n")
  const hunks = patch.hunks.map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + skipped,
    newStart: hunk.newStart + skipped,
  }))
  const preview = previewOf(hunks, redact)
  const diff = formatPatch({ ...patch, hunks }).replace(/^=+\n/, "")
  return { diff: diff.length > maxDiffChars ? undefined : diff, preview }
}
