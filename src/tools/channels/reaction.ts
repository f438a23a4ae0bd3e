import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, OptionalChannel, Recipient } from "./shared.ts"

export default Tool.make({
  name: "reaction",
  description: "Add or remove an emoji reaction on a chat message.",
  input: Schema.Struct({
    emoji: described(Text, "The emoji or its name"),
    action: Schema.optional(Schema.Literal("add", "remove")),
    message_id: Schema.optional(described(Text, "Default: the message being answered")),
    channel_id: Recipient,
    channel: OptionalChannel,
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  run: ({ emoji, action, message_id, channel_id: to, channel }) =>
    Effect.gen(function* () {
      yield* (yield* ChannelSource).react({ channel, to }, message_id, emoji, action !== "remove")
      return action === "remove" ? "Removed." : "Added."
    }),
})
