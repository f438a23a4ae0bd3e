import { parseDocument } from "@decimalturn/toml-patch"
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { diffChars } from "diff"
import { ConfigError } from "../../services/ConfigGeneration.ts"
import { formatKey, type Key, startsWith } from "./keys.ts"
import { inWords, keysBelow, shapeAt } from "./shape.ts"
import type { Problem } from "./validate.ts"

const maxShown = 10

const distance = (a: string, b: string) =>
  diffChars(a, b, { ignoreCase: true }).reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0)

/** What to write in place of a key that does not exist. */
export const noSuchKey = (key: Key): string => {
  const typed = (key.at(-1) ?? "").slice(0, 100)
  const known = keysBelow(key.slice(0, -1))
  const [closest] = known.toSorted((a, b) => distance(typed, a) - distance(typed, b))
  if (closest && distance(typed, closest) <= Math.max(2, typed.length / 3)) return `Did you mean ${closest}?`
  const owners = keysBelow([]).filter((name) => keysBelow([name]).includes(typed))
  if (owners.length > 0 && owners.length <= 3) return `It belongs under [${owners.join("] or [")}].`
  return known.length === 0 ? "Remove it." : `Remove it, or use one of: ${known.join(", ")}.`
}

const fixFor = ({ key, kind, message }: Problem) => {
  if (kind === "Unexpected") return `There is no such key. ${noSuchKey(key)}`
  const shape = shapeAt(key)
  if (!shape || (kind !== "Type" && kind !== "Missing")) return message.replace(/\.?$/, ".")
  return `${kind === "Missing" ? "It is missing. Add it, as" : "It must be"} ${inWords(shape)}.${
    shape.default === undefined ? "" : ` The default is ${JSON.stringify(shape.default)}.`
  }`
}

/** Each table and key of a file with its line. The tables of a list are numbered, as in a problem's key. */
const placesIn = (text: string) => {
  const places: Array<{ key: Key; line: number }> = []
  const counts = new Map<string, number>()
  for (const block of parseDocument(text).cst) {
    if (!("key" in block)) continue
    const { line } = block.loc.start
    if (!("items" in block)) {
      places.push({ key: block.key.value, line })
      continue
    }
    const name = block.key.item.value
    const index = counts.get(formatKey(name)) ?? 0
    counts.set(formatKey(name), index + 1)
    const table = block.type.endsWith("Array") ? [...name, String(index)] : name
    places.push({ key: table, line })
    for (const row of block.items) {
      if ("key" in row) places.push({ key: [...table, ...row.key.value], line: row.loc.start.line })
    }
  }
  return places
}

/** A union reports each of its members. What says most about a value is kept. */
const distinct = (problems: ReadonlyArray<Problem>) =>
  Arr.dedupeWith(
    problems.filter(
      ({ key, kind }) =>
        kind !== "Type" ||
        !problems.some(
          (other) => startsWith(other.key, key) && (other.kind !== "Type" || other.key.length > key.length),
        ),
    ),
    (a, b) => formatKey(a.key) === formatKey(b.key),
  )

/** One line for each problem: where it is, its key and its fix. `text` is the file, when there is one. */
export const explain = (problems: ReadonlyArray<Problem>, source: string, text = ""): ConfigError => {
  const places = Either.getOrElse(
    Either.try(() => placesIn(text)),
    () => [],
  )
  const found = distinct(problems.slice(0, 100 * maxShown))
  const lines = found.slice(0, maxShown).map((problem) => {
    const place =
      places.find(({ key }) => startsWith(key, problem.key)) ??
      places.findLast(({ key }) => startsWith(problem.key, key))
    return `${source}${place ? `:${place.line}` : ""}: ${formatKey(problem.key)}: ${fixFor(problem)}`
  })
  return new ConfigError({ message: [...lines, ...(found.length > maxShown ? ["There are more."] : [])].join("\n") })
}
