import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentCaller } from "../../../services/Caller.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { costOf } from "../../../services/Spent.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "sessions_current",
  description: "Show this conversation's id, audience, token usage and cost.",
  input: Schema.Struct({}),
  needs: [Sessions],
  readOnly: true,
  run: () =>
    Effect.gen(function* () {
      const caller = yield* currentCaller
      if (!caller.notes) return yield* Tool.fail("This call is part of no conversation.")
      const { id, title, owner, audience, workspace, createdAt, spent } = yield* (yield* Sessions).describe(
        caller,
        caller.log.id,
      )
      const { inputTokens, outputTokens } = spent
      const began = new Date(createdAt).toISOString()
      return {
        data: {
          id,
          title,
          owner,
          audience,
          workspace,
          began,
          inputTokens,
          outputTokens,
          costUsd: costOf(spent) ?? "unknown",
        },
      }
    }),
})
