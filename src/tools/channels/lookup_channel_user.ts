import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, Channel } from "./shared.ts"

export default Tool.make({
  name: "lookup_channel_user",
  description: "Find a person's id by name or address.",
  input: Schema.Struct({ channel: Channel, query: Text }),
  needs: [ChannelSource],
  gates: anyChannel,
  readOnly: true,
  run: ({ channel, query }) =>
    Effect.gen(function* () {
      const found = yield* (yield* ChannelSource).find(channel, "people", query)
      return found.length > 0
        ? { data: found }
        : { output: "None of the people that you may post to matches.", data: [] }
    }),
})
