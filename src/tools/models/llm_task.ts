import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SessionModel } from "../../../services/SessionModel.ts"
import { described, Text } from "../../tool/input.ts"
import { checkOf } from "../../tool/jsonSchema.ts"
import * as Tool from "../../tool/Tool.ts"

const unfenced = (text: string) => text.trim().replace(/^```\w*\n(.*)\n```$/s, "$1")

export default Tool.make({
  name: "llm_task",
  description: "Ask a language model one question, with no tools or history. With a schema, get JSON that fits it.",
  input: Schema.Struct({
    prompt: Text,
    schema: Schema.optional(described(Schema.Record({ key: Schema.String, value: Schema.Unknown }), "JSON Schema")),
    model: Schema.optional(described(Text, "PROVIDER/ID. Default: your own")),
    temperature: Schema.optional(Schema.Number.pipe(Schema.between(0, 2))),
  }),
  needs: [SessionModel],
  readOnly: true,
  consent: ({ model }) => model && `It sends its prompt to ${model}.`,
  timeoutMs: 15 * 60_000,
  run: ({ schema, ...question }) =>
    Effect.gen(function* () {
      const model = yield* SessionModel
      if (!schema) return yield* model.ask({ ...question, system: "" })
      const check = yield* Effect.catchAll(checkOf(schema, "model"), Tool.fail)
      const system = `Reply with JSON that fits this schema, and nothing else.\n${JSON.stringify(schema)}`
      const output = unfenced(yield* model.ask({ ...question, system }))
      const parsed = yield* Effect.either(Effect.try((): unknown => JSON.parse(output)))
      if (parsed._tag === "Left") return { output, error: "The reply is not JSON." }
      const issues = check(parsed.right)
      return issues ? { output, error: `The reply does not fit the schema: ${issues}` } : { output, data: parsed.right }
    }),
})
