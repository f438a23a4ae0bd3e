import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import * as Tool from "../../tool/Tool.ts"

/** A tool whose input is the answer, checked against the schema. `run`'s `schema` option also makes the model use one. */
export const createStructuredOutputTool = <A, I>(schema: Schema.Schema<A, I>) =>
  Tool.make({
    name: "structured_output",
    description: "Give your final answer in this form.",
    input: schema,
    needs: [],
    readOnly: true,
    run: (data) => Effect.succeed({ data }),
  })
