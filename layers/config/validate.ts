import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import type { Generation } from "../../services/config/Section.ts"
import { ConfigError } from "../../services/ConfigGeneration.ts"
import { sections } from "./sections.gen.ts"

const problemsOf = (name: string, value: unknown): ReadonlyArray<string> => {
  if (name === "version") return value === 1 ? [] : ["version: only version 1 is known"]
  const section = sections.find((each) => each.name === name)
  if (!section) return [`${name}: there is no such section`]
  const decoded = ParseResult.decodeUnknownEither(section.schema())(value, { onExcessProperty: "error" })
  if (Either.isRight(decoded)) return []
  return ParseResult.ArrayFormatter.formatIssueSync(decoded.left).map(
    ({ path, message }) => `${[name, ...path].join(".")}: ${message}`,
  )
}

export const validate = (
  values: Generation["values"],
  source: string,
): Effect.Effect<Generation["values"], ConfigError> => {
  const problems = Object.entries(values).flatMap(([name, value]) => problemsOf(name, value))
  return problems.length === 0
    ? Effect.succeed(values)
    : new ConfigError({ message: `${source}: ${problems.join("; ")}` })
}
