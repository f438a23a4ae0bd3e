import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { reviewGates } from "../../../services/config/skills.ts"
import { Skills } from "../../../services/Skills.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "skills_list",
  description: "List the installed skills.",
  input: Schema.Struct({}),
  needs: [Skills],
  gates: reviewGates,
  readOnly: true,
  run: () =>
    Effect.gen(function* () {
      const skills = (yield* (yield* Skills).list()).filter(({ shown }) => shown !== "never")
      return skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n") || "There are no skills."
    }),
})
