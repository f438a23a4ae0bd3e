import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import type { Generation } from "../../services/config/Section.ts"
import type { Key } from "./keys.ts"
import { sections } from "./sections.gen.ts"

export interface Problem {
  readonly key: Key
  readonly kind: ParseResult.ArrayFormatterIssue["_tag"]
  readonly message: string
}

export const configVersion = 1

const problemsIn = (name: string, value: unknown): ReadonlyArray<Problem> => {
  const section = sections.find((each) => each.name === name)
  if (!section) return [{ key: [name], kind: "Unexpected", message: "" }]
  const decoded = ParseResult.decodeUnknownEither(section.schema())(value, { onExcessProperty: "error", errors: "all" })
  if (Either.isRight(decoded)) return []
  return ParseResult.ArrayFormatter.formatIssueSync(decoded.left).map(({ _tag, path, message }) => ({
    key: [name, ...path.map(String)],
    kind: _tag,
    message,
  }))
}

/** Another version's keys may mean other things, so they are not judged. */
export const problemsOf = ({ version = configVersion, ...tables }: Generation["values"]): ReadonlyArray<Problem> => {
  if (version === configVersion) return Arr.flatMap(Object.entries(tables), ([name, value]) => problemsIn(name, value))
  const isLater = typeof version === "number" && version > configVersion
  const fix = isLater ? "Upgrade Chela to use this file." : `Write version = ${configVersion}.`
  return [{ key: ["version"], kind: "Refinement", message: `This release reads only version ${configVersion}. ${fix}` }]
}
