import * as Schema from "effect/Schema"
import { audiences } from "../../../services/Principal.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import deleteWebhook from "../../tools/webhooks/delete_webhook.ts"
import listWebhooks from "../../tools/webhooks/list_webhooks.ts"
import setWebhook from "../../tools/webhooks/set_webhook.ts"
import { commaList, parameters } from "./parameters.ts"

const { optional, Literal } = Schema
const loaded = "deferred"
const kinds = { Hmac: "hmac", HmacTimestamped: "hmac_timestamped", HeaderSecret: "header_secret" } as const

export const set_webhook = Tool.view(setWebhook, {
  name: "set_webhook",
  loaded,
  input: parameters({
    RouteName: Text,
    Prompt: Text,
    VerificationKind: Literal("Hmac", "HmacTimestamped", "HeaderSecret"),
    Secret: optional(Text),
    SignatureHeaderName: optional(Text),
    SecretHeaderName: optional(Text),
    EventHeaderName: optional(Text),
    DeliveryIdHeaderName: optional(Text),
    SignaturePrefix: optional(Schema.String),
    Events: optional(described(Schema.String, "Comma-separated")),
    Audience: optional(Literal(...audiences)),
    NotifyInstructions: optional(Schema.String),
    DeliveryRequired: optional(described(Schema.Boolean, "Always report something")),
    NotificationChannelId: optional(described(Text, "In Slack")),
    MaxBodyBytes: optional(Whole(1)),
    RateLimitPerMinute: optional(Whole(1)),
    Enabled: optional(Schema.Boolean),
  }),
  to: ({ NotificationChannelId: to, ...input }) => ({
    name: input.RouteName,
    prompt: [input.Prompt, input.NotifyInstructions, input.DeliveryRequired && "Always report something."]
      .filter(Boolean)
      .join("\n\n"),
    verification: kinds[input.VerificationKind],
    secret: input.Secret,
    signature_header: input.VerificationKind === "HeaderSecret" ? input.SecretHeaderName : input.SignatureHeaderName,
    signature_prefix: input.SignaturePrefix,
    event_header: input.EventHeaderName,
    delivery_header: input.DeliveryIdHeaderName,
    events: commaList(input.Events ?? ""),
    audience: input.Audience,
    deliver: to === undefined ? undefined : { channel: "slack", to },
    max_body_bytes: input.MaxBodyBytes,
    rate_per_minute: input.RateLimitPerMinute,
    enabled: input.Enabled,
  }),
})

export const list_webhooks = Tool.view(listWebhooks, {
  name: "list_webhooks",
  loaded,
  input: parameters({ Filter: optional(Literal("active", "all")) }),
  to: ({ Filter }) => ({ active_only: Filter !== "all" }),
})

export const delete_webhook = Tool.view(deleteWebhook, {
  name: "delete_webhook",
  loaded,
  input: parameters({ RouteName: Text }),
  to: ({ RouteName }) => ({ name: RouteName }),
})
