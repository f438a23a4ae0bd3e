import * as Data from "effect/Data"
import * as Predicate from "effect/Predicate"

/** Exits with 2. */
export class UsageError extends Data.TaggedError("UsageError")<{ readonly message: string }> {}

/** Exits with 1. An empty message means that the command has already said what went wrong. */
export class Failed extends Data.TaggedError("Failed")<{ readonly message: string }> {}

export const exitCodeOf = (error: unknown): 1 | 2 => {
  const reason = Predicate.hasProperty(error, "reason") ? error.reason : undefined
  const isUsage =
    Predicate.isTagged(error, "UsageError") ||
    Predicate.isTagged(error, "ConfigError") ||
    (Predicate.isTagged(error, "ModelError") && reason === "setup") ||
    (Predicate.isTagged(error, "SessionError") && reason === "invalid")
  return isUsage ? 2 : 1
}
