import * as Schema from "effect/Schema"
import { section, setting } from "./Section.ts"

export const memoryConfig = section("memory", () =>
  Schema.Struct({
    enabled: setting(Schema.Boolean, true, "Offer the memory tools, and bring memories into turns."),
  }),
)
