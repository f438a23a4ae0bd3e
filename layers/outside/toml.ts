import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import type * as Schema from "effect/Schema"
import { parse, TomlError } from "smol-toml"

/** Throws with the line or the key that is wrong. */
export const decodeToml = <A, I>(schema: Schema.Schema<A, I>, text: string): A => {
  const values = Either.getOrThrowWith(
    Either.try(() => parse(text)),
    (error) => (error instanceof TomlError ? new Error(`Line ${error.line}: ${error.message.split("\n")[0]}`) : error),
  )
  return Either.getOrThrowWith(ParseResult.decodeUnknownEither(schema)(values), (issue) => {
    const [first] = ParseResult.ArrayFormatter.formatIssueSync(issue)
    return new Error(`${first?.path.join(".")}: ${first?.message.slice(0, 200)}`)
  })
}
