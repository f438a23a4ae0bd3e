import * as Schema from "effect/Schema"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  message: Schema.String,
  /** A record is there, and cannot be read. */
  isDamage: Schema.optional(Schema.Boolean),
}) {}
