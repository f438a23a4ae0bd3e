import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource, type Target } from "../../../services/ChannelSource.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Channel, describePost } from "./shared.ts"

const targetIn = (text: string): Target | undefined => {
  const [channel, ...to] = text.split(":")
  return Schema.is(Channel)(channel) ? { channel, to: to.join(":") || undefined } : undefined
}

export default Tool.make({
  name: "send_via",
  description: "Send a message to another chat now or, with no body, send this turn's answer there.",
  input: Schema.Struct({
    target: described(Text, "CHANNEL for its operator, or CHANNEL:ID for a room or person"),
    body: Schema.optional(Text),
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  run: ({ target: written, body }) =>
    Effect.gen(function* () {
      const target = targetIn(written)
      if (!target) return yield* Tool.fail(`A target starts with one of: ${Channel.literals.join(", ")}.`)
      const channels = yield* ChannelSource
      if (body !== undefined) return describePost(yield* channels.send(target, { text: body }))
      const { room, channel } = yield* channels.divert(target)
      return `This turn's answer will go to ${room} on ${channel}.`
    }),
})
