import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Choices, deadlineFor, OptionalChannel, Wait } from "./shared.ts"

const defaultWait = 300

export default Tool.make({
  name: "ask_user",
  description: "Ask the user a question in their chat, and wait for the answer.",
  input: Schema.Struct({
    question: Text,
    choices: Schema.optional(Choices(0)),
    timeout_secs: Wait,
    channel: OptionalChannel,
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  timeoutMs: ({ timeout_secs = defaultWait }) => deadlineFor(timeout_secs),
  run: ({ question: text, choices = [], timeout_secs = defaultWait, channel }) =>
    Effect.gen(function* () {
      const answer = yield* (yield* ChannelSource).ask(channel, { text, choices, openForMs: timeout_secs * 1000 })
      return answer ?? (yield* Tool.fail(`Nobody answered within ${timeout_secs} s.`))
    }),
})
