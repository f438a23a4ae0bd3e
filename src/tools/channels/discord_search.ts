import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayMs } from "../../../services/calendar.ts"
import { ChatArchive } from "../../../services/ChatArchive.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { Moment } from "./shared.ts"

export default Tool.make({
  name: "discord_search",
  description: "Search the local archive of Discord messages, the latest first.",
  input: Schema.Struct({
    query: Schema.optional(described(Schema.String.pipe(Schema.maxLength(500)), "Words that must all occur")),
    channel_id: Schema.optional(Text),
    since: Schema.optional(described(Moment, "YYYY-MM-DD in UTC, or an ISO time")),
    until: Schema.optional(Moment),
    limit: Schema.optional(Whole(1, 100)),
  }),
  needs: [ChatArchive],
  gates: [{ key: "channels.discord.archive" }],
  readOnly: true,
  run: ({ query = "", channel_id: room, since, until, limit = 10 }) =>
    Effect.gen(function* () {
      const found = yield* (yield* ChatArchive).search({
        words: query.match(/\S+/g) ?? [],
        room,
        since: since === undefined ? undefined : Date.parse(since),
        // A day includes all of itself.
        until: until === undefined ? undefined : Date.parse(until) + (until.includes("T") ? 1 : dayMs),
        limit,
      })
      const data = found.map((message) => ({ ...message, at: new Date(message.at).toISOString() }))
      return data.length > 0 ? { data } : { output: "No archived message matches.", data }
    }),
})
