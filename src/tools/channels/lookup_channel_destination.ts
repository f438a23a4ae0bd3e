import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Channel } from "./shared.ts"

export default Tool.make({
  name: "lookup_channel_destination",
  description: "Find a room's id by name. No query lists them all.",
  input: Schema.Struct({ channel: Channel, query: Schema.optional(Schema.String) }),
  needs: [ChannelSource],
  gates: anyChannel,
  readOnly: true,
  run: ({ channel, query = "" }) =>
    Effect.gen(function* () {
      const found = yield* (yield* ChannelSource).find(channel, "rooms", query)
      return found.length > 0
        ? { data: found }
        : { output: "None of the rooms that you may post to matches.", data: [] }
    }),
})
