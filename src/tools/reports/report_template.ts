import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { Language, render, templates } from "./templates.ts"

const Value = Schema.Union(Schema.String, Schema.Number, Schema.Array(Schema.String))
const signatures = Record.collect(templates, (name, sections) => `${name}(project_name, ${sections.join(", ")})`)

export default Tool.make({
  name: "report_template",
  description: "Lay out a status, sprint, risk or milestone report in English, German, French or Italian.",
  input: Schema.Struct({
    template: described(Schema.Literal(...Record.keys(templates)), signatures.join("; ")),
    variables: Schema.Record({ key: Schema.String, value: Value }),
    language: Language,
  }),
  needs: [],
  gates: [{ key: "project_intel.enabled" }],
  readOnly: true,
  run: ({ template, variables, language }) => {
    const known: ReadonlyArray<string> = ["project_name", ...templates[template]]
    const stray = Object.keys(variables).find((key) => !known.includes(key))
    return stray
      ? Tool.fail(`${template} has no place for ${stray}. It takes ${known.join(", ")}.`)
      : Effect.succeed(render(template, variables, language))
  },
})
