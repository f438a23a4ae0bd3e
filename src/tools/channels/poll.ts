import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Choices, OptionalChannel, Recipient } from "./shared.ts"

export default Tool.make({
  name: "poll",
  description: "Start a poll in a chat, or count the votes of one.",
  input: Schema.Struct({
    question: Schema.optional(Text),
    options: Schema.optional(Choices(2)),
    duration_minutes: Schema.optional(Whole(1, 20_160)),
    multi_select: Schema.optional(Schema.Boolean),
    recipient: Recipient,
    channel: OptionalChannel,
    poll_id: Schema.optional(described(Text, "Counts this poll instead")),
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  readOnly: ({ poll_id }) => poll_id !== undefined,
  run: ({
    question: text,
    options: choices,
    duration_minutes = 60,
    multi_select = false,
    recipient: to,
    channel,
    poll_id,
  }) =>
    Effect.gen(function* () {
      const channels = yield* ChannelSource
      if (poll_id !== undefined) return { data: yield* channels.tally(poll_id) }
      if (!text || !choices) return yield* Tool.fail("Give a question and options, or a poll_id.")
      const poll = { text, choices, openForMs: duration_minutes * 60_000, isMultiple: multi_select }
      const id = yield* channels.openPoll({ channel, to }, poll)
      return { output: `Poll ${id} is open for ${duration_minutes} minutes. Its result will be posted.`, data: { id } }
    }),
})
