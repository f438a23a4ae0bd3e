import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { currentCaller } from "../../../services/Caller.ts"
import { newId } from "../../../services/Id.ts"
import { principalOf } from "../../../services/Principal.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "sessions_send",
  description: "Leave a message in another of the user's conversations. It starts no turn there.",
  input: Schema.Struct({ session_id: Text, message: Text }),
  needs: [Sessions],
  run: ({ session_id: session, message }) =>
    Effect.gen(function* () {
      const sessions = yield* Sessions
      const caller = yield* currentCaller
      const { audience, plane } = yield* sessions.describe(caller, session)
      if (audience !== caller.audience || plane !== caller.plane) {
        return yield* Tool.fail(`That conversation has a wider audience, which must not see this one's content.`)
      }
      const text = `[From the agent in conversation ${caller.log.id}, not from the user:]\n${message}`
      yield* sessions.notify({ session, key: newId("sent"), text, principal: principalOf(caller), wake: false })
      return "It will be read at that conversation's next step."
    }),
})
