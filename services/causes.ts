import * as Inspectable from "effect/Inspectable"
import * as Predicate from "effect/Predicate"

/** The words for anything that was thrown, or that an effect failed with. */
export const messageOf = (error: unknown): string => {
  if (typeof error === "string") return error
  if (Predicate.isTagged(error, "UnknownException") && "error" in error) return messageOf(error.error)
  const message = Predicate.hasProperty(error, "message") ? error.message : undefined
  if (typeof message === "string" && message !== "") return message
  // Node reports a host that refuses each of its addresses so, with no message of its own.
  return error instanceof AggregateError ? messageOf(error.errors[0]) : Inspectable.toStringUnknown(error, 0)
}

/** Such as `ENOENT` or `SQLITE_BUSY`. Empty when it has none. */
export const codeOf = (error: unknown): string => (Predicate.hasProperty(error, "code") ? String(error.code) : "")
