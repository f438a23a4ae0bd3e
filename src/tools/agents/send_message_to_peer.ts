import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Agents } from "../../../services/Agents.ts"
import { subagentsGate } from "../../../services/config/subagents.ts"
import { currentCaller } from "../../../services/Caller.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { started } from "./runs.ts"

export default Tool.make({
  name: "send_message_to_peer",
  description:
    "Send a message to an agent in one of your peer groups. It gets a turn, and its reply comes as a notice.",
  input: Schema.Struct({ channel: described(Text, "The peer group"), target: Text, message: Text }),
  needs: [Agents],
  gates: [subagentsGate, { key: "subagents.peers" }],
  run: ({ channel: group, target: agent, message }) =>
    Effect.gen(function* () {
      const task = `[A message from your peer "${(yield* currentCaller).agent ?? "default"}":]\n${message}`
      return started(yield* (yield* Agents).start([{ task, agent, group, as: "peer" }]))
    }),
})
