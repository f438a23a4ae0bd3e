import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, describePost, OptionalChannel, Recipient } from "./shared.ts"

export default Tool.make({
  name: "send_channel_message",
  description: "Post Markdown to a chat room or a person, by an id from the lookup tools.",
  input: Schema.Struct({ text: Text, to: Recipient, thread: Schema.optional(Text), channel: OptionalChannel }),
  needs: [ChannelSource],
  gates: anyChannel,
  run: ({ text, ...target }) =>
    Effect.gen(function* () {
      const posted = yield* (yield* ChannelSource).send(target, { text })
      return { output: describePost(posted), data: posted }
    }),
})
