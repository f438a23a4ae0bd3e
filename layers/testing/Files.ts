import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RegExps from "effect/RegExp"
import { Files, type LineQuery } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import { invalid } from "../files/failures.ts"
import { make } from "../files/Files.ts"
import { decode, formatOf } from "../files/format.ts"
import type { RawLine, SearchEngine, Walk } from "../files/searching.ts"
import { countOf, withLf } from "../files/text.ts"
import { mock } from "./mock.ts"
import { type FileSeed, inMemory } from "./Workspace.ts"

const compile = ({ pattern, literal, caseSensitive }: LineQuery) =>
  Effect.try({
    try: () => new RegExp(literal ? RegExps.escape(pattern) : pattern, caseSensitive === false ? "gmsi" : "gms"),
    catch: (error) => invalid(`The search failed: ${String(error)}`),
  })

const linesOf = (path: string, bytes: Uint8Array, pattern: RegExp, query: LineQuery): ReadonlyArray<RawLine> => {
  const format = formatOf(bytes)
  if (format.kind !== "text" || bytes.length === 0) return []
  const text = withLf(decode(bytes, format)).replace(/\n$/, "")
  const lines = text.split("\n")
  const starts = lines.map((line) => line.search(pattern))
  for (const { 0: match, index } of query.multiline ? text.matchAll(pattern) : []) {
    const first = countOf(text.slice(0, index), "\n")
    starts.fill(0, first, first + countOf(match.replace(/\n$/, ""), "\n") + 1)
  }
  return lines.flatMap((line, row) => {
    const at = starts[row] ?? -1
    const near = starts.slice(Math.max(0, row - (query.after ?? 0)), row + (query.before ?? 0) + 1)
    const found = { path, line: row + 1, text: line, matched: at >= 0, at: Math.max(0, at) }
    return near.some((start) => start >= 0) ? found : []
  })
}

const searchIn = ({ filesBelow }: ReturnType<typeof inMemory>): SearchEngine => {
  const visit = <A>({ folder, file, emit }: Walk<A>, find: (path: string, bytes: Uint8Array) => ReadonlyArray<A>) =>
    Effect.map(filesBelow(folder), (files) => {
      files.every(({ path, bytes }) => (file !== undefined && path !== file) || find(path, bytes).every(emit))
      return []
    })
  return {
    files: (walk) => visit(walk, (path) => [{ path }]),
    lines: (walk, query) =>
      Effect.flatMap(compile(query), (pattern) => visit(walk, (path, bytes) => linesOf(path, bytes, pattern, query))),
    counts: (walk, query) =>
      Effect.flatMap(compile(query), (pattern) =>
        visit(walk, (path, bytes) => {
          const count = linesOf(path, bytes, pattern, query).filter(({ matched }) => matched).length
          return count > 0 ? [{ path, count }] : []
        }),
      ),
  }
}

/**
 * The real reading and editing over files in memory. Searches use JavaScript's regular expressions and no ignore files.
 * `withWorkspace` also provides `Workspace`, over the same files.
 */
export const mockFiles = (seed: FileSeed = {}) => {
  const memory = inMemory(seed)
  const files = mock(
    Files,
    make(memory.workspace, searchIn(memory), (text) => text),
  )
  const withWorkspace = Layer.merge(files.layer, Layer.succeed(Workspace, memory.workspace))
  return { ...files, withWorkspace, contents: memory.contents }
}
