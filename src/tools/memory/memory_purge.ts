import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MemoryPlane } from "../../../services/MemoryPlane.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates } from "./shared.ts"

export default Tool.make({
  name: "memory_purge",
  description: "Delete every memory of a namespace or a session. With both, only those that match both.",
  input: Schema.Struct({ namespace: Schema.optional(Text), session_id: Schema.optional(Text) }).pipe(
    Schema.filter(
      ({ namespace, session_id }) => (namespace ?? session_id) !== undefined || "Give namespace or session_id",
      {
        jsonSchema: {},
      },
    ),
  ),
  needs: [MemoryPlane],
  gates,
  destructive: true,
  run: ({ namespace, session_id: session }) =>
    Effect.gen(function* () {
      const count = yield* (yield* MemoryPlane).purge({ namespace, session })
      return { output: `Deleted ${count} ${count === 1 ? "memory" : "memories"}.`, data: { count } }
    }),
})
