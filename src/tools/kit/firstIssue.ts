import * as ParseResult from "effect/ParseResult"
import { firstChars } from "../../../services/text.ts"

/** Where a value first departs from its schema, and how. The whole report would quote all of the value. */
export const firstIssue = (error: ParseResult.ParseError): string => {
  const [{ path = [], message = "" } = {}] = ParseResult.ArrayFormatter.formatErrorSync(error)
  return `${path.join(".")} ${firstChars(message, 200)}`.trim()
}
