import * as ParseResult from "effect/ParseResult"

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
