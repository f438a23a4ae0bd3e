import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentCaller } from "../../../services/Caller.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "sessions_list",
  description: "List the user's conversations, the latest first.",
  input: Schema.Struct({ limit: Schema.optional(Whole(1, 500)) }),
  needs: [Sessions],
  readOnly: true,
  run: ({ limit = 50 }) =>
    Effect.gen(function* () {
      const found = yield* (yield* Sessions).list(yield* currentCaller, limit)
      const sessions = found.map(({ id, title, audience, updatedAt }) => ({
        id,
        updated: new Date(updatedAt).toISOString(),
        audience,
        title,
      }))
      const lines = sessions.map((each) => Object.values(each).join("\t"))
      return { output: lines.join("\n") || "There are none.", data: { sessions } }
    }),
})
