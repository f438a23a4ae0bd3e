import * as Schema from "effect/Schema"
import { isMoment } from "../../../services/calendar.ts"
import type { Posted } from "../../../services/ChannelSource.ts"
import { channelNames } from "../../../services/config/channels.ts"
import { described, Text, Whole } from "../../tool/input.ts"

export const anyChannel = [{ key: "channels" }]

export const Channel = Schema.Literal(...channelNames)
export const OptionalChannel = Schema.optional(described(Channel, "Default: this conversation's"))
export const Recipient = Schema.optional(described(Text, "Id of a room or person. Default: this conversation"))

export const Wait = Schema.optional(Whole(1, 86_400))

/** Beyond the wait itself, the time that posting may take. */
export const deadlineFor = (seconds: number): number => (seconds + 150) * 1000

export const Choices = (fewest: number) =>
  Schema.Array(Text).pipe(
    Schema.filter(
      (choices) =>
        (choices.length >= fewest && choices.length <= 10 && new Set(choices).size === choices.length) ||
        `Expected ${fewest} to 10 different choices`,
      { jsonSchema: { minItems: fewest, maxItems: 10 } },
    ),
  )

export const describePost = ({ place, isDelivered, messageId }: Posted): string =>
  isDelivered
    ? `Sent to ${place.room} on ${place.channel} as message ${messageId}.`
    : `Not delivered to ${place.channel} yet. It is in the outbox, and the daemon keeps trying: do not send it again.`

export const Moment = Schema.String.pipe(
  Schema.filter((text) => isMoment(text) || "Expected YYYY-MM-DD, or a time with its offset"),
)

export const mailTool = {
  gates: [{ key: "channels.email" }],
  prerequisites: ["imapflow", "postal-mime"].map((name) => ({
    package: name,
    install: `npm install --global ${name}`,
  })),
  readOnly: true,
}
