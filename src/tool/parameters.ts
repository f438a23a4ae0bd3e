import * as Either from "effect/Either"
import * as JSONSchema from "effect/JSONSchema"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"

type Json = Readonly<Record<string, unknown>>

const namedSchemas = new Set(["properties", "patternProperties"])
const literalValues = new Set(["default", "enum", "const", "examples", "required"])
const noise = new Set(["$schema", "$id", "$defs", "title"])

/** The JSON Schema that models and people read: self-contained, and without titles that only cost tokens. */
export const parametersOf = <A, I>(input: Schema.Schema<A, I>): Json => {
  const root = JSONSchema.make(input)
  const tidy = (node: unknown, open: ReadonlyArray<string>): unknown => {
    if (Array.isArray(node)) return node.map((item) => tidy(item, open))
    if (!Predicate.isRecord(node)) return node
    const { $ref, ...rest } = node
    if (typeof $ref === "string") {
      const name = decodeURIComponent($ref.slice("#/$defs/".length))
      // A recursive type is described to one level; decoding still checks all of it.
      return open.includes(name) ? tidy(rest, open) : tidy({ ...root.$defs?.[name], ...rest }, [...open, name])
    }
    const entries = Object.entries(rest).filter(([key]) => !noise.has(key))
    return Object.fromEntries(
      entries.map(([key, value]) => {
        if (literalValues.has(key)) return [key, value]
        if (!namedSchemas.has(key) || !Predicate.isRecord(value)) return [key, tidy(value, open)]
        return [key, Object.fromEntries(Object.entries(value).map(([name, schema]) => [name, tidy(schema, open)]))]
      }),
    )
  }
  const schema = tidy(root, [])
  // An empty struct comes out as "object or array", which providers refuse.
  return Predicate.isRecord(schema) && schema["type"] === "object"
    ? schema
    : { type: "object", properties: {}, ...("$id" in root ? { additionalProperties: false } : {}) }
}

const withoutNulls = (input: unknown) =>
  Predicate.isRecord(input) ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)) : input

const describe = (issue: ParseResult.ParseIssue) =>
  ParseResult.ArrayFormatter.formatIssueSync(issue)
    .filter(({ message }) => !message.startsWith("Expected undefined"))
    .slice(0, 8)
    .map(({ path, message }) => `${path.join(".") || "input"}: ${message.slice(0, 300)}`)
    .join("; ")

/** An unknown key is an error: a misspelt option that was ignored would give a wrong result. */
export const decoderOf = <A, I>(input: Schema.Schema<A, I>): ((raw: unknown) => Either.Either<A, string>) => {
  const decode = ParseResult.decodeUnknownEither(input, { onExcessProperty: "error", errors: "all" })
  return (raw) => {
    const asGiven = decode(raw)
    // Models often write null for a parameter that they mean to leave out.
    return Either.mapLeft(Either.isRight(asGiven) ? asGiven : decode(withoutNulls(raw)), describe)
  }
}
