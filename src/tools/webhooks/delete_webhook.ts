import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Webhooks } from "../../../services/Webhooks.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "delete_webhook",
  description: "Delete an inbound webhook route and its secret.",
  input: Schema.Struct({ name: Text }),
  needs: [Webhooks],
  gates: [{ key: "webhooks.enabled" }],
  run: ({ name }) => Effect.flatMap(Webhooks, (webhooks) => Effect.as(webhooks.remove(name), `${name} is deleted.`)),
})
