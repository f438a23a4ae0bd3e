import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Channel } from "./shared.ts"

export default Tool.make({
  name: "channel_room",
  description: "Create a room on Slack, Discord or Mattermost, or invite a person to one.",
  input: Schema.Struct({
    action: Schema.Literal("create_room", "invite_user"),
    channel: Channel,
    name: Schema.optional(Text),
    topic: Schema.optional(Text),
    invites: Schema.optional(Schema.Array(Text)),
    visibility: Schema.optional(Schema.Literal("private", "public")),
    room_id: Schema.optional(Text),
    user_id: Schema.optional(Text),
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  consent: ({ action }) => (action === "invite_user" ? "The person will see all that is said in the room." : undefined),
  run: ({ action, channel, name, topic, invites = [], visibility, room_id, user_id }) =>
    Effect.gen(function* () {
      const channels = yield* ChannelSource
      if (action === "invite_user") {
        if (!room_id || !user_id) return yield* Tool.fail("Give a room_id and a user_id.")
        return yield* Effect.as(channels.invite(channel, room_id, user_id), "Invited.")
      }
      if (!name) return yield* Tool.fail("Give the room a name.")
      const id = yield* channels.createRoom(channel, { name, topic, isPrivate: visibility !== "public" }, invites)
      return {
        output: `Made room ${id}. Chela is silent there until it is listed in channels.${channel}.rooms.`,
        data: { id },
      }
    }),
})
