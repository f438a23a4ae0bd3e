import * as ParseResult from "effect/ParseResult"
import { firstChars } from "../../../services/text.ts"

/** Where a value first departs from its schema, and how. The whole report would quote all of the value. */
export const firstIssue = (error: ParseResult.ParseError): string => {
  const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
  return issue ? `${issue.path.join(".")} ${firstChars(issue.message, 200)}`.trim() : ""
}
