import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Mail } from "../../../services/Mail.ts"
import { Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { mailTool } from "./shared.ts"

export default Tool.make({
  ...mailTool,
  name: "email_read",
  description: "Read one mail by its UID, without marking it as read.",
  input: Schema.Struct({ uid: Whole(1, 2 ** 32 - 1), folder: Schema.optional(Text) }),
  needs: [Mail],
  run: ({ uid, folder = "INBOX" }) =>
    Effect.gen(function* () {
      const { text, ...data } = yield* (yield* Mail).read(folder, uid)
      const { from, to, date, subject, attachments } = data
      const files = attachments.length > 0 ? `\nAttachments: ${attachments.join(", ")}` : ""
      return { output: `From: ${from}\nTo: ${to}\nDate: ${date}\nSubject: ${subject}${files}\n\n${text}`, data }
    }),
})
