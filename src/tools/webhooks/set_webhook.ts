import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { audiences } from "../../../services/Principal.ts"
import { describeRoute, verifications, Webhooks } from "../../../services/Webhooks.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const { optional } = Schema

export default Tool.make({
  name: "set_webhook",
  description:
    "Create or replace an inbound webhook route. Each event that GitHub or another service sends triggers the prompt, unattended.",
  input: Schema.Struct({
    name: described(Text, "kebab-case"),
    prompt: Text,
    verification: optional(Schema.Literal(...verifications)),
    secret: optional(described(Text, "Best left out: one is made")),
    events: optional(Schema.Array(Text)),
    audience: optional(described(Schema.Literal(...audiences), "Default: public")),
    deliver: optional(described(Schema.Struct({ channel: Text, to: Text }), "Default: to this conversation")),
    signature_header: optional(Text),
    signature_prefix: optional(Schema.String),
    event_header: optional(Text),
    delivery_header: optional(Text),
    tolerance_secs: optional(Whole(1, 3600)),
    max_body_bytes: optional(Whole(1, 32 * 2 ** 20)),
    rate_per_minute: optional(Whole(1, 100_000)),
    enabled: optional(Schema.Boolean),
  }),
  needs: [Webhooks],
  gates: [{ key: "webhooks.enabled" }],
  run: ({ name, prompt, verification = "hmac", secret, events, audience, deliver, enabled, ...input }) =>
    Effect.gen(function* () {
      const route = yield* (yield* Webhooks).set({
        name,
        prompt,
        verification,
        secret: secret === undefined ? undefined : Redacted.make(secret.trim()),
        events,
        audience,
        deliver,
        enabled,
        signatureHeader: input.signature_header,
        signaturePrefix: input.signature_prefix,
        eventHeader: input.event_header,
        deliveryHeader: input.delivery_header,
        toleranceSecs: input.tolerance_secs,
        maxBodyBytes: input.max_body_bytes,
        ratePerMinute: input.rate_per_minute,
      })
      return { output: `${describeRoute(route)}\n"chela webhooks secret ${name}" prints its secret.`, data: route }
    }),
})
