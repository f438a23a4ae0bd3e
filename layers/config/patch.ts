import { parseDocument, patch } from "@decimalturn/toml-patch"
import * as Predicate from "effect/Predicate"
import { isDeepStrictEqual } from "node:util"
import { type Generation, valueIn } from "../../services/config/Section.ts"
import { formatKey } from "./keys.ts"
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

/** In a table that only its subtables declare, the library would add a dotted key at the top of the file. */
const withHeaders = (text: string, values: Generation["values"], newLine: string) => {
  const old = parseToml(text)
  const blocks = parseDocument(text).cst
  const declared = blocks.flatMap((block) => ("items" in block ? [block.key.item.value] : []))
  const hasDottedKeys = blocks
    .flatMap((block) => ("items" in block ? block.items : "key" in block ? [block] : []))
    .some((row) => "key" in row && row.key.value.length > 1)
  // A table that dotted keys declare may not get a header too.
  const parents = hasDottedKeys ? [] : declared.flatMap((key) => key.slice(1).map((_, end) => key.slice(0, end + 1)))
  const known = new Set(declared.map(formatKey))
  const wanted = parents.flatMap((parent) => {
    const table = valueIn(values, parent)
    if (known.has(formatKey(parent)) || !Predicate.isRecord(table)) return []
    const added = Object.keys(table).filter((name) => valueIn(old, [...parent, name]) === undefined)
    return added.map((name) => formatKey(Predicate.isRecord(table[name]) ? [...parent, name] : parent))
  })
  return text + [...new Set(wanted)].map((header) => `${newLine}[${header}]${newLine}`).join("")
}

/** The text with these values, and all else as it was. Throws if that cannot be done. */
export const patched = (original: string, values: Generation["values"]): string => {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : ""
  const newLine = original.includes("\r\n") ? "\r\n" : "\n"
  const text = original.slice(mark.length).replace(/([^\n])$/, `$1${newLine}`)
  const { fenced, fences } = withFences(withHeaders(text, values, newLine), newLine)
  const result = patch(fenced, { ...values, ...fences }, { inlineTableStart: 8, bracketSpacing: false })
    .replace(/([^\n])$/, `$1${newLine}`)
    .replace(fenceLine, "")
    .replace(bareParent, (header, name: string) => (text.includes(`[${name}]`) || !name.includes(".") ? header : ""))
  if (!isDeepStrictEqual(plain(parseToml(result)), plain(values))) {
    throw new Error("This edit cannot be made without disturbing the rest. Make it by hand.")
  }
  return mark + result
}
