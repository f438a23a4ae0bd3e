import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentCaller } from "../../../services/Caller.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "sessions_history",
  description: "Read the last messages of one of the user's conversations.",
  input: Schema.Struct({ session_id: Text, limit: Schema.optional(Whole(1, 1000)) }),
  needs: [Sessions],
  readOnly: true,
  run: ({ session_id, limit = 20 }) =>
    Effect.gen(function* () {
      const messages = yield* (yield* Sessions).history(yield* currentCaller, session_id, limit)
      const lines = messages.map(({ by, text }) => `${by}: ${text.replaceAll("\n", "\n  ")}`)
      return { output: lines.join("\n") || "It has no messages.", data: { messages } }
    }),
})
