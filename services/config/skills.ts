import * as Schema from "effect/Schema"
import { optionalSetting, section, setting } from "./Section.ts"

export const skillsConfig = section("skills", () =>
  Schema.Struct({
    enabled: setting(Schema.Boolean, true, "Load the skills in `skills/` of the home."),
    review_hours: optionalSetting(
      Schema.Positive,
      "Hours between the daemon's reviews of recent conversations, which improve the skills. Default: never.",
    ),
  }),
)

export const skillGates = [{ key: "skills.enabled", byDefault: true }]
export const reviewGates = [...skillGates, { key: "skills.review_hours" }]
