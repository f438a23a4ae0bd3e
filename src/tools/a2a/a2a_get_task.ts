import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Peers } from "../../../services/Peers.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { addressed, common, peerNamed, resultOf } from "./shared.ts"

export default Tool.make({
  ...common,
  name: "a2a_get_task",
  description: "Check the state and results of a task sent to a remote A2A agent.",
  input: Schema.Struct({ ...addressed, task_id: Text }),
  needs: [ConfigGeneration, Peers],
  readOnly: true,
  repeatable: true,
  run: ({ peer, agent, task_id }) =>
    Effect.gen(function* () {
      return resultOf(yield* (yield* Peers).task(yield* peerNamed(peer, agent), task_id))
    }),
})
