import { expect, it } from "vitest"
import { retryAfterMs } from "../../services/retryAfter.ts"

const now = Date.parse("2027-03-01T09:00:00Z")

it.each([
  ["7", 7000],
  ["0.5", 500],
  ["Mon, 01 Mar 2027 09:00:30 GMT", 30_000],
  ["Mon, 01 Mar 2027 08:00:00 GMT", 0],
  ["", undefined],
  ["soon", undefined],
  [undefined, undefined],
])("reads Retry-After: %s as %s ms", (header, expected) => {
  expect(retryAfterMs(header, now)).toBe(expected)
})
