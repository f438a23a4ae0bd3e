import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import type * as Schema from "effect/Schema"
import { parse, TomlError } from "smol-toml"
import { isTooDeep, tooDeep } from "../../services/nesting.ts"
import { syntaxFault } from "../config/toml.ts"
import { faultsIn } from "./faults.ts"

const stem = (key: string) => key.toLowerCase().replaceAll(/[-_]|s$/g, "")

/** Other programs' keys are ignored. One of ours that is misspelt, such as `locked-args`, would be lost with them. */
const misspeltIn = (issue: ParseResult.ParseIssue) =>
  ParseResult.ArrayFormatter.formatIssueSync(issue).flatMap(({ _tag, path, message }) => {
    const known = _tag === "Unexpected" ? (message.match(/(?<=")\w+(?=")/g) ?? []) : []
    const meant = known.find((key) => stem(key) === stem(String(path.at(-1))))
    return meant === undefined ? [] : `${path.join(".")}: Write it as ${meant}.`
  })

/** Throws with the line or the key that is wrong. */
export const decodeToml = <A, I>(schema: Schema.Schema<A, I>, text: string): A => {
  const values = Either.getOrThrowWith(
    Either.try(() => parse(text)),
    (error) => (error instanceof TomlError ? new Error(`Line ${error.line}: ${syntaxFault(text, error)}`) : error),
  )
  if (isTooDeep(values)) throw new Error(tooDeep)
  const decode = ParseResult.decodeUnknownEither(schema)
  const strictly = decode(values, { errors: "all", onExcessProperty: "error" })
  const [misspelt] = Either.isLeft(strictly) ? misspeltIn(strictly.left) : []
  if (misspelt) throw new Error(misspelt)
  return Either.getOrThrowWith(decode(values), (issue) => new Error(faultsIn(issue)[0]))
}
