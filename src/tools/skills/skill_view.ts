import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { reviewGates } from "../../../services/config/skills.ts"
import { Skills } from "../../../services/Skills.ts"
import { firstChars } from "../../../services/text.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const previewChars = 2000

export default Tool.make({
  name: "skill_view",
  description: "Preview a skill: its description, the start of its instructions, and its files.",
  input: Schema.Struct({ slug: Text }),
  needs: [Skills],
  gates: reviewGates,
  readOnly: true,
  run: ({ slug }) =>
    Effect.gen(function* () {
      const { name, description, instructions, resources } = yield* (yield* Skills).read(slug)
      const preview = firstChars(instructions, previewChars)
      return { data: { name, description, preview, isWhole: instructions.length <= previewChars, resources } }
    }),
})
