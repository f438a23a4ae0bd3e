import * as Predicate from "effect/Predicate"
import * as ParseResult from "effect/ParseResult"

const maxDepth = 64
export const tooDeep = `It nests more than ${maxDepth} deep.`

export const isTooDeep = (value: unknown, depth = 0): boolean =>
  Predicate.isObject(value) && (depth === maxDepth || Object.values(value).some((each) => isTooDeep(each, depth + 1)))

/** One line for each wrong key, with all that it could have been. */
export const faultsIn = (issue: ParseResult.ParseIssue): ReadonlyArray<string> => {
  const byKey = new Map<string, Array<string>>()
  for (const { path, message } of ParseResult.ArrayFormatter.formatIssueSync(issue)) {
    const key = path.join(".")
    if (!message.startsWith("Expected undefined")) byKey.set(key, [...(byKey.get(key) ?? []), message])
  }
  return Array.from(byKey, ([key, messages]) => {
    const said = messages.join("; ").replaceAll(/, actual [^;]*; Expected/g, " or")
    return `${key === "" ? "" : `${key}: `}${said.slice(0, 400)}`
  })
}
