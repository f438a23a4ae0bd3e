import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ChannelSource } from "../../../services/ChannelSource.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { anyChannel, deadlineFor, describePost, OptionalChannel, Wait } from "./shared.ts"

const defaultWait = 600

export default Tool.make({
  name: "escalate_to_human",
  description: "Tell the operator about something that needs a person, and optionally wait for their answer.",
  input: Schema.Struct({
    summary: Text,
    context: Schema.optional(Schema.String),
    urgency: Schema.optional(
      described(Schema.Literal("low", "medium", "high", "critical"), "From high, it goes to every channel"),
    ),
    wait_for_response: Schema.optional(Schema.Boolean),
    timeout_secs: Wait,
    channel: OptionalChannel,
  }),
  needs: [ChannelSource],
  gates: anyChannel,
  timeoutMs: ({ timeout_secs = defaultWait }) => deadlineFor(timeout_secs),
  run: ({ summary, context = "", urgency = "medium", wait_for_response, timeout_secs = defaultWait, channel }) =>
    Effect.gen(function* () {
      const { posts, answer } = yield* (yield* ChannelSource).escalate(
        urgency === "high" || urgency === "critical" ? "all" : channel,
        {
          text: `**Escalation (${urgency}):** ${summary}\n\n${context}`.trim(),
          choices: [],
          openForMs: wait_for_response ? timeout_secs * 1000 : 0,
        },
      )
      if (answer !== undefined) return `The operator answered: ${answer}`
      const report = posts.map(describePost).join("\n")
      return wait_for_response ? yield* Tool.fail(`${report}\nNobody answered within ${timeout_secs} s.`) : report
    }),
})
