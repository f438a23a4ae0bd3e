import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Peers } from "../../../services/Peers.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { addressed, common, peerNamed, resultOf } from "./shared.ts"

export default Tool.make({
  ...common,
  name: "a2a_send",
  description: "Send a task or a reply to a remote A2A agent. Pass its context_id back to continue.",
  input: Schema.Struct({
    ...addressed,
    message: Text,
    return_immediately: Schema.optional(Schema.Boolean),
    context_id: Schema.optional(Text),
    task_id: Schema.optional(Text),
  }),
  needs: [ConfigGeneration, Peers],
  consent: ({ peer, message }) => `It sends this to the agent ${peer}: ${message}`,
  run: ({ peer, agent, ...message }) =>
    Effect.gen(function* () {
      return resultOf(yield* (yield* Peers).send(yield* peerNamed(peer, agent), message))
    }),
})
