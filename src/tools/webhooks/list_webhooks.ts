import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { describeRoute, Webhooks } from "../../../services/Webhooks.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "list_webhooks",
  description: "List inbound webhook routes, and whether each one works.",
  input: Schema.Struct({ active_only: Schema.optional(Schema.Boolean) }),
  needs: [Webhooks],
  gates: [{ key: "webhooks.enabled" }],
  readOnly: true,
  run: ({ active_only }) =>
    Effect.gen(function* () {
      const routes = (yield* (yield* Webhooks).list()).filter(({ enabled }) => !active_only || enabled !== false)
      return { output: routes.map(describeRoute).join("\n") || "There are no webhooks.", data: routes }
    }),
})
