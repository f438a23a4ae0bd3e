import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { pushoverConfig } from "../../../services/config/requests.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { connect } from "../kit/api.ts"
import { reveal, settingsOf } from "../kit/settings.ts"

const Accepted = Schema.Struct({ status: Schema.Literal(1), request: Schema.String })
/** Pushover refuses an emergency that does not say how often, and for how many seconds, to ring. */
const emergency = { retry: 60, expire: 3600 }
const advice = { 429: "The messages of this month are used up." }

export default Tool.make({
  name: "pushover",
  description: "Send a push notification to the user's phone through Pushover.",
  input: Schema.Struct({
    message: Text.pipe(Schema.maxLength(1024)),
    title: Schema.optional(Text.pipe(Schema.maxLength(250))),
    priority: Schema.optional(described(Whole(-2, 2), "2 rings each minute for an hour, until acknowledged")),
    sound: Schema.optional(Text),
  }),
  needs: [AgentConfig, Http, Secrets],
  run: (notice) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(pushoverConfig)
      const keys = { token: yield* reveal(config.token), user: yield* reveal(config.user_key) }
      const api = yield* connect({ name: "Pushover", tool: "pushover", base: config.base_url, advice })
      const json = { ...notice, ...keys, ...(notice.priority === 2 && emergency) }
      const { request } = yield* api.read(Accepted, "/messages.json", { body: { json } })
      return { output: "Pushover accepted the notification.", data: { request } }
    }),
})
