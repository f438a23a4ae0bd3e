import * as Inspectable from "effect/Inspectable"
import * as Predicate from "effect/Predicate"

/** The words for any failure or defect that a tool can produce. */
export const describeCause = (error: unknown): string => {
  if (typeof error === "string") return error
  if (Predicate.hasProperty(error, "_tag") && error._tag === "UnknownException" && "error" in error) {
    return describeCause(error.error)
  }
  const message = Predicate.hasProperty(error, "message") ? error.message : undefined
  return typeof message === "string" && message !== "" ? message : Inspectable.toStringUnknown(error, 0)
}
