import * as Effect from "effect/Effect"
import type { FoundFile, TextQuery } from "../../services/Files.ts"
import type { Policy } from "../../services/Policy.ts"
import { isWithin, withSeparator } from "../paths.ts"
import { isProcessMemory } from "../policy/places.ts"
import { runRipgrep } from "./runRipgrep.ts"
import type { RawLine, SearchEngine, Walk } from "./searching.ts"

/** Base64 when it is not UTF-8. */
type Bytes = { readonly text: string } | { readonly bytes: string }

type Message =
  | { readonly type: "begin" | "end" | "summary" }
  | {
      readonly type: "match" | "context"
      readonly data: {
        readonly path: Bytes
        readonly lines: Bytes
        readonly line_number: number
        readonly submatches: ReadonlyArray<{ readonly start: number }>
      }
    }

const bufferOf = (value: Bytes) => ("text" in value ? Buffer.from(value.text) : Buffer.from(value.bytes, "base64"))
const textOf = (value: Bytes) => ("text" in value ? value.text : bufferOf(value).toString())
const withoutDot = (path: string) => path.slice("./".length)

const linesOf = (record: string): ReadonlyArray<RawLine> => {
  const message: Message = JSON.parse(record)
  if (!("data" in message) || (message.type !== "match" && message.type !== "context")) return []
  const { path, lines, line_number, submatches } = message.data
  const start = submatches[0]?.start ?? 0
  return textOf(lines)
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((text, index) => ({
      path: withoutDot(textOf(path)),
      line: line_number + index,
      text,
      matched: message.type === "match",
      at: index === 0 && start > 0 ? bufferOf(lines).toString("utf8", 0, start).length : 0,
    }))
}

/** Each value is joined to its option, so none can be taken for an option itself. */
const patternArgs = ({ pattern, literal, multiline, caseSensitive }: TextQuery) => [
  "--crlf",
  "--engine=auto",
  ...(literal ? ["--fixed-strings"] : []),
  ...(multiline ? ["--multiline", "--multiline-dotall"] : []),
  ...(caseSensitive === false ? ["--ignore-case"] : []),
  `--regexp=${pattern}`,
]

export const ripgrep = (policy: Policy["Type"]): SearchEngine => {
  const search = Effect.fnUntraced(function* <A extends FoundFile>(
    { folder, file, nameGlob, includeIgnored, emit }: Walk<A>,
    mode: ReadonlyArray<string>,
    separator: string,
    parse: (record: string) => ReadonlyArray<A>,
  ) {
    const start = withSeparator(folder)
    const closed = (yield* policy.protectedPaths()).closed
      .filter((path) => path.startsWith(start))
      .map((path) => path.slice(start.length))
    const reachesProc = start === "/" || start.startsWith("/proc/")
    const isClosed = ({ path }: A) =>
      (reachesProc && isProcessMemory(start + path)) || closed.some((each) => isWithin(each, path))
    const args = [
      "--no-config",
      "--hidden",
      "--glob=!.git",
      ...closed.map((path) => `--glob=!/${path.replace(/[*?[\]{}\\ ]/g, "\\$&")}`),
      ...(includeIgnored ? ["--no-ignore"] : []),
      // A file type narrows the walk and still obeys ignore files, which a glob would override.
      ...(nameGlob === undefined ? [] : [`--type-add=wanted:${nameGlob}`, "--type=wanted"]),
      ...mode,
      `./${file ?? ""}`,
    ]
    const onRecord = (record: string) => parse(record).every((item) => isClosed(item) || emit(item))
    return yield* runRipgrep({ folder, args, separator, onRecord })
  })

  return {
    files: (walk) => search(walk, ["--files", "--null"], "\0", (record) => [{ path: withoutDot(record) }]),
    lines: (walk, query) => {
      const context = [`--before-context=${query.before ?? 0}`, `--after-context=${query.after ?? 0}`]
      return search(walk, ["--json", ...context, ...patternArgs(query)], "\n", linesOf)
    },
    counts: (walk, query) =>
      Effect.suspend(() => {
        // The output is "path NUL count LF", and a path may hold LF, so each record is a count and the next path.
        let path: string | undefined
        return search(walk, ["--count", "--with-filename", "--null", ...patternArgs(query)], "\0", (record) => {
          const counted = path === undefined ? [] : [{ path, count: Number.parseInt(record) }]
          path = withoutDot(path === undefined ? record : record.slice(record.indexOf("\n") + 1))
          return counted
        })
      }),
  }
}
