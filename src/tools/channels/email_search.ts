import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Mail } from "../../../services/Mail.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { mailTool, Moment } from "./shared.ts"

const dateOf = (text: string | undefined) => (text === undefined ? undefined : new Date(text))

export default Tool.make({
  ...mailTool,
  name: "email_search",
  description: "Search the mailbox, the latest first. Nothing is marked as read.",
  input: Schema.Struct({
    from: Schema.optional(Text),
    subject: Schema.optional(Text),
    since: Schema.optional(described(Moment, "YYYY-MM-DD")),
    before: Schema.optional(Moment),
    unseen_only: Schema.optional(Schema.Boolean),
    folder: Schema.optional(Text),
    limit: Schema.optional(Whole(1, 50)),
  }),
  needs: [Mail],
  run: ({ since, before, unseen_only: isUnseen = false, folder = "INBOX", limit = 10, ...words }) =>
    Effect.gen(function* () {
      const query = { ...words, folder, limit, isUnseen, since: dateOf(since), before: dateOf(before) }
      const data = yield* (yield* Mail).search(query)
      return data.length > 0 ? { data } : { output: `No mail in ${folder} matches.`, data }
    }),
})
