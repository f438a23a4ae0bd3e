import { parseDocument, patch } from "@decimalturn/toml-patch"
import { isDeepStrictEqual } from "node:util"
import type { Generation } from "../../services/config/Section.ts"
import { parseToml } from "./toml.ts"

const fence = "chela-fence-"
const fenceLine = new RegExp(`^\\[${fence}\\d+\\]\\r?\\n`, "gm")
/** A header with nothing under it but a table of its own. That of a section stays, as the place for its later keys. */
const bareParent = /^\[([^\]\r\n]+)\]\r?\n\r?\n(?=\[\[?\1\.)/gm

const plain = (values: unknown): unknown => JSON.parse(JSON.stringify(values))

/**
 * The library adds a key after a table's last comment, which usually introduces the next table. An empty table after
 * each one's last key keeps the two apart until the edit is made.
 */
const withFences = (text: string, newLine: string) => {
  const lines = text.split("\n")
  const ends = parseDocument(text).cst.flatMap((block) =>
    "items" in block ? (block.items.findLast((row) => "key" in row) ?? block.key).loc.end.line : [],
  )
  for (const end of ends) lines[end] = `[${fence}${end}]${newLine}${lines[end] ?? ""}`
  return { fenced: lines.join("\n"), fences: Object.fromEntries(ends.map((end) => [fence + end, {}])) }
}

/** The text with these values, and all else as it was. Throws if that cannot be done. */
export const patched = (original: string, values: Generation["values"]): string => {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : ""
  const newLine = original.includes("\r\n") ? "\r\n" : "\n"
  const text = original.slice(mark.length).replace(/([^\n])$/, `$1${newLine}`)
  const { fenced, fences } = withFences(text, newLine)
  const result = patch(fenced, { ...values, ...fences }, { inlineTableStart: 8, bracketSpacing: false })
    .replace(/([^\n])$/, `$1${newLine}`)
    .replace(fenceLine, "")
    .replace(bareParent, (header, name: string) => (text.includes(`[${name}]`) || !name.includes(".") ? header : ""))
  if (!isDeepStrictEqual(plain(parseToml(result)), plain(values))) {
    throw new Error("This edit cannot be made without disturbing the rest. Make it by hand.")
  }
  return mark + result
}
