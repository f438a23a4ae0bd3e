import * as Schema from "effect/Schema"
import { section, setting } from "./Section.ts"

export const skillsConfig = section("skills", () =>
  Schema.Struct({ enabled: setting(Schema.Boolean, true, "Load the skills in `skills/` of the home.") }),
)

export const skillGates = [{ key: "skills.enabled", byDefault: true }]
