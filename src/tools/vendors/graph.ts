import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { microsoft365Config } from "../../../services/config/vendors.ts"
import { Workspace } from "../../../services/Workspace.ts"
import * as Tool from "../../tool/Tool.ts"
import { asData } from "../kit/actions.ts"
import { at, connect, JsonObject, MaybeText, type Options } from "../kit/api.ts"
import { oauth } from "../kit/oauth.ts"
import { collect } from "../kit/paging.ts"
import { settingsOf } from "../kit/settings.ts"

const Page = Schema.Struct({ value: Schema.Array(JsonObject), "@odata.nextLink": MaybeText })

/** Microsoft Graph, signed in as the config says. */
export const openGraph = Effect.gen(function* () {
  const config = yield* settingsOf(microsoft365Config)
  const isApp = config.auth_flow === "client_credentials"
  if (isApp && !config.user_id) return yield* Tool.fail("client_credentials needs microsoft365.user_id.")
  const identity = { name: "Microsoft 365", tool: "microsoft365" }
  const login = config.login_url + at`/${config.tenant_id}/oauth2/v2.0`
  const token = yield* oauth({
    ...identity,
    tokenUrl: `${login}/token`,
    clientId: config.client_id,
    clientSecret: isApp ? config.client_secret : undefined,
    scope: `${new URL(config.base_url).origin}/.default${isApp ? "" : " offline_access"}`,
    flow: isApp ? { type: "client_credentials" } : { type: "device_code", url: `${login}/devicecode` },
  })
  const api = yield* connect({ ...identity, base: config.base_url, token })

  /** `fields` are kept of each item, which also drops the pre-signed download links. */
  const list = (path: string, fields: string, top = 25, query: Options["query"] = {}) =>
    collect(top, (link, size) =>
      Effect.map(
        api.read(Page, link ?? path, link ? {} : { query: { ...query, $top: Math.min(size, 50) } }),
        (page) => ({
          items: page.value.map((item) => Object.fromEntries(fields.split(",").map((key) => [key, item[key]]))),
          next: page["@odata.nextLink"],
        }),
      ),
    ).pipe(Effect.map(asData))

  return {
    ...api,
    list,
    config,
    workspace: yield* Workspace,
    user: config.user_id ? at`/users/${config.user_id}` : "/me",
  }
})

export type Graph = Effect.Effect.Success<typeof openGraph>
