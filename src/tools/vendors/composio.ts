import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { composioConfig } from "../../../services/config/vendors.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions, asData, requireAllowed } from "../kit/actions.ts"
import { type Api, at, connect, JsonObject, maybe, MaybeText, type Options } from "../kit/api.ts"
import { collect, Limit } from "../kit/paging.ts"
import { reveal, settingsOf } from "../kit/settings.ts"

interface Project extends Api {
  readonly user_id: string
}

const { Struct, optional, String: Word } = Schema
const Summary = Struct({ slug: Word, description: MaybeText })
const Details = Struct({ ...Summary.fields, input_parameters: maybe(JsonObject) })
/** Only these fields are kept, since the rest of an account holds its tokens. */
const Account = Struct({ id: Word, status: Word, toolkit: Struct({ slug: Word }) })
const Outcome = Struct({ successful: Schema.Boolean, data: maybe(Schema.Unknown), error: MaybeText })
const app = optional(described(Text, "A toolkit, such as gmail"))

const list = <A, I>(api: Api, item: Schema.Schema<A, I>, path: string, query: Options["query"], most = 50) =>
  collect(most, (cursor, limit) =>
    Effect.map(
      api.read(Struct({ items: Schema.Array(item), next_cursor: MaybeText }), path, {
        query: { ...query, cursor, limit },
      }),
      ({ items, next_cursor: next }) => ({ items, next }),
    ),
  )

const listAccounts = action(Struct({ app, limit: Limit }), {
  run: ({ app: toolkit_slugs, limit }, api: Project) =>
    Effect.map(list(api, Account, "/connected_accounts", { toolkit_slugs, user_ids: api.user_id }, limit), asData),
})

const authConfigOf = Effect.fnUntraced(function* (api: Api, toolkit_slug: string | undefined) {
  if (!toolkit_slug) return yield* Tool.fail("Give app or auth_config_id.")
  const { items } = yield* list(api, Struct({ id: Word, name: MaybeText }), "/auth_configs", { toolkit_slug })
  const [only, ...others] = items
  if (!only) return yield* Tool.fail(`${toolkit_slug} has no auth config. The operator can add one at Composio.`)
  return others.length === 0 ? only.id : yield* Tool.fail(`Give auth_config_id, one of: ${JSON.stringify(items)}`)
})

export default Tool.make({
  name: "composio",
  description: "Find and run the actions of apps connected through Composio, and connect more apps.",
  ...actions<Project>({
    list: action(Struct({ app, query: optional(Text), limit: Limit }), {
      run: ({ app: toolkit_slug, query, limit }, api) =>
        Effect.map(list(api, Summary, "/tools", { toolkit_slug, query, toolkit_versions: "latest" }, limit), asData),
    }),
    describe: action(Struct({ tool_slug: Text }), {
      run: ({ tool_slug }, api) =>
        Effect.map(api.read(Details, at`/tools/${tool_slug}`, { query: { version: "latest" } }), asData),
    }),
    list_accounts: listAccounts,
    connected_accounts: listAccounts,
    execute: action(
      Struct({
        tool_slug: Text,
        params: optional(JsonObject),
        text: optional(described(Text, "The request in words, instead of params")),
        connected_account_id: optional(Text),
      }),
      {
        asks: ({ tool_slug }) => `Run ${tool_slug} through Composio`,
        run: Effect.fnUntraced(function* ({ tool_slug, params, ...rest }, { read, user_id }: Project) {
          if (params && rest.text) return yield* Tool.fail("Give params or text, not both.")
          const json = { ...rest, user_id, version: "latest", arguments: rest.text ? undefined : (params ?? {}) }
          const request = { body: { json }, timeoutMs: 100_000 }
          const { successful, data = null, error } = yield* read(Outcome, at`/tools/execute/${tool_slug}`, request)
          return { data, error: successful ? undefined : error || `${tool_slug} failed.` }
        }),
      },
    ),
    connect: action(Struct({ app, auth_config_id: optional(Text) }), {
      asks: (to) => `Start connecting ${to.auth_config_id ?? to.app} to Composio`,
      run: Effect.fnUntraced(function* (to, api: Project) {
        const json = { auth_config_id: to.auth_config_id ?? (yield* authConfigOf(api, to.app)), user_id: api.user_id }
        const link = yield* api.read(Struct({ redirect_url: Word }), "/connected_accounts/link", { body: { json } })
        return `Ask the user to open ${link.redirect_url} and sign in.`
      }),
    }),
  }),
  needs: [AgentConfig, Http, Secrets],
  gates: [{ key: "composio.enabled" }],
  run: (call) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(composioConfig)
      yield* requireAllowed(call.name, config.allowed_actions, "composio.allowed_actions")
      const headers = { "x-api-key": yield* reveal(config.api_key) }
      const api = yield* connect({ name: "Composio", tool: "composio", base: config.base_url, headers })
      return yield* call.run({ ...api, user_id: config.entity_id })
    }),
})
