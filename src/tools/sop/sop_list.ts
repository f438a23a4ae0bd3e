import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SopEngine } from "../../../services/SopEngine.ts"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates } from "./shared.ts"

export default Tool.make({
  name: "sop_list",
  description: "List the standard operating procedures.",
  input: Schema.Struct({ filter: Schema.optional(described(Schema.String, "Part of a name, or a priority")) }),
  needs: [SopEngine],
  gates,
  readOnly: true,
  run: ({ filter = "" }) =>
    Effect.gen(function* () {
      const wanted = filter.trim().toLowerCase()
      const found = (yield* (yield* SopEngine).library()).filter(
        ({ name, sop }) => name.toLowerCase().includes(wanted) || sop?.priority === wanted,
      )
      const lines = found.map(({ name, sop, errors }) =>
        sop && errors.length === 0
          ? `- ${name} (${sop.priority}, ${sop.mode}, ${sop.steps.length} steps): ${sop.description}`
          : `- ${name} cannot run: ${errors[0]}`,
      )
      return { output: lines.join("\n") || "No procedures found.", data: found }
    }),
})
