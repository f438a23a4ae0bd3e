import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Plan, planText } from "../../../services/Plan.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "TodoWrite",
  description: "Replace your task list (todo list), which the user sees as the plan.",
  input: Schema.Struct({
    todos: Schema.Array(
      Schema.Struct({
        content: Text,
        status: Schema.Literal("pending", "in_progress", "completed"),
        priority: Schema.optional(Schema.Literal("high", "medium", "low")),
        activeForm: Schema.optional(described(Schema.String, "Shown while it is in progress")),
      }),
    ),
  }),
  needs: [Plan],
  readOnly: true,
  concurrent: false,
  run: ({ todos }) =>
    Effect.as(
      Effect.flatMap(Plan, (plan) => plan.set(todos)),
      { output: planText(todos) || "The list is empty.", data: { todos } },
    ),
})
