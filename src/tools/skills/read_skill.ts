import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { skillGates } from "../../../services/config/skills.ts"
import { Skills } from "../../../services/Skills.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "read_skill",
  description: "Read a skill's instructions, and list its files.",
  input: Schema.Struct({ name: Text }),
  needs: [Skills],
  role: "skills",
  gates: skillGates,
  readOnly: true,
  run: ({ name }) =>
    Effect.gen(function* () {
      const { description, instructions, resources, folder } = yield* (yield* Skills).read(name)
      const files = resources.length > 0 ? `\n\nIts files, in ${folder}:\n${resources.join("\n")}` : ""
      return { output: `# ${name}\n${description}\n\n${instructions}${files}`, data: { name, description, resources } }
    }),
})
