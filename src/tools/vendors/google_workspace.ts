import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { googleWorkspaceConfig } from "../../../services/config/vendors.ts"
import { Http, type HttpResponse } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { asData, requireAllowed } from "../kit/actions.ts"
import { connect, JsonObject, MaybeText } from "../kit/api.ts"
import { oauth } from "../kit/oauth.ts"
import { collect } from "../kit/paging.ts"
import { settingsOf } from "../kit/settings.ts"
import { googleServices, requestFor } from "./googleDiscovery.ts"

const Scalar = Schema.Union(Schema.String, Schema.Number, Schema.Boolean)
const Input = Schema.Struct({
  service: Schema.Literal(...Record.keys(googleServices)),
  resource: described(Text, "Such as files, or users for Gmail"),
  sub_resource: Schema.optional(described(Text, "Such as messages, or messages.attachments")),
  method: described(Text, "Such as list, get or create"),
  params: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Union(Scalar, Schema.Array(Scalar)) })),
  body: Schema.optional(JsonObject),
  page_all: Schema.optional(Schema.Boolean),
  page_limit: Schema.optional(described(Whole(1, 100), "Default: 10")),
})
type Input = typeof Input.Type

const Page = Schema.Struct({ nextPageToken: MaybeText }, JsonObject)

const onlyReads = ({ method, body }: Input) => /^(get|list|search|export|batchGet|find|instances)/.test(method) && !body
const resourcesOf = ({ resource, sub_resource }: Input) =>
  [resource, sub_resource].flatMap((each) => each?.split(".") ?? [])
const operationOf = (input: Input) => [input.service, ...resourcesOf(input), input.method].join(".")

/** Drive, Calendar and Gmail also report a rate limit as a 403. */
const statusOf = ({ status, text }: HttpResponse) =>
  status === 403 && /"(user)?rateLimitExceeded"/i.test(text()) ? 429 : undefined

export default Tool.make({
  name: "google_workspace",
  description: "Call any method of the Google Drive, Gmail, Calendar, Sheets, Docs and other Workspace APIs.",
  input: Input,
  needs: [AgentConfig, Http, Secrets],
  gates: [{ key: "google_workspace.enabled" }],
  readOnly: onlyReads,
  destructive: ({ method }) => /delete|clear|emptyTrash|obliterate|transferOwnership/i.test(method),
  consent: (input) => (onlyReads(input) ? undefined : `Call Google's ${operationOf(input)}`),
  run: (input) =>
    Effect.gen(function* () {
      const { service, params = {}, body, page_limit = 10 } = input
      const config = yield* settingsOf(googleWorkspaceConfig)
      yield* requireAllowed(service, config.allowed_services, "google_workspace.allowed_services")
      yield* requireAllowed(operationOf(input), config.allowed_operations, "google_workspace.allowed_operations")
      const request = yield* requestFor(service, resourcesOf(input), input.method, params, config.base_url)
      const { base, path, query, method } = request
      if ((onlyReads(input) || input.page_all) && method !== "GET") {
        return yield* Tool.fail(`This is a ${method} request: give it a body, and no page_all.`)
      }
      const identity = { name: "Google", tool: "google_workspace" }
      const token = yield* oauth({
        ...identity,
        tokenUrl: config.token_url,
        clientId: config.client_id,
        clientSecret: config.client_secret,
        flow: { type: "tokens", refresh: config.refresh_token },
      })
      const api = yield* connect({ ...identity, base, token, statusOf })
      if (!input.page_all) {
        const response = yield* api.send(`${path}?${query.toString()}`, { method, body: body && { json: body } })
        const text = response.text()
        return text.includes("\0") ? yield* Tool.fail("The answer is binary. Export it as text.") : text || "Done."
      }
      const { items: pages, more } = yield* collect(page_limit, (cursor) => {
        if (cursor) query.set("pageToken", cursor)
        const page = api.read(Page, `${path}?${query.toString()}`)
        return Effect.map(page, (read) => ({ items: [read], next: read.nextPageToken }))
      })
      return asData({ pages, more })
    }),
})
