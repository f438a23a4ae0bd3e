import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MemoryPlane } from "../../../services/MemoryPlane.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates, period } from "./shared.ts"

export default Tool.make({
  name: "memory_export",
  description: "Export memories as a JSON array, the oldest first.",
  input: Schema.Struct({
    namespace: Schema.optional(Text),
    session_id: Schema.optional(Text),
    category: Schema.optional(Text),
    ...period,
  }),
  needs: [MemoryPlane],
  gates,
  readOnly: true,
  run: ({ session_id: session, ...filter }) =>
    Effect.gen(function* () {
      return { data: yield* (yield* MemoryPlane).export({ ...filter, session }) }
    }),
})
