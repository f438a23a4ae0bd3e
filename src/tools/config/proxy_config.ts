import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { currentCaller } from "../../../services/Caller.ts"
import { proxyConfig } from "../../../services/config/network.ts"
import type { Generation } from "../../../services/config/Section.ts"
import { ConfigError, ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { mask } from "../../../services/Redactor.ts"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { consentTo, editsOf, List, listOf, saved } from "./edits.ts"

const Address = Schema.optional(described(Schema.String, "Empty to remove"))

const Input = Schema.Struct({
  action: Schema.optional(
    described(
      Schema.Literal("get", "set", "disable", "list_services", "apply_env", "clear_env"),
      "Default get. apply_env also uses HTTPS_PROXY and its kin; clear_env stops that",
    ),
  ),
  enabled: Schema.optional(Schema.Boolean),
  scope: Schema.optional(Schema.Literal("chela", "zeroclaw", "services", "environment")),
  http_proxy: Address,
  https_proxy: Address,
  all_proxy: Address,
  no_proxy: Schema.optional(List),
  services: Schema.optional(described(List, "Such as tool.web_fetch or tool.*")),
  clear_env: Schema.optional(described(Schema.Boolean, "With disable")),
})
type Input = typeof Input.Type

const onlyReads = ({ action = "get" }: Input) => action === "get" || action === "list_services"

const shown = (generation: Generation) => {
  const { http_proxy, https_proxy, all_proxy, ...rest } = proxyConfig.of(generation)
  const masked = (address: string | undefined) => address?.replace(/\/\/.*@/, `//${mask}@`)
  return { ...rest, http_proxy: masked(http_proxy), https_proxy: masked(https_proxy), all_proxy: masked(all_proxy) }
}

const fieldsFor = ({ action, clear_env, ...given }: Input, old: ReturnType<typeof proxyConfig.of>) => {
  const withoutEnvironment = old.scope === "environment" ? "chela" : undefined
  if (action === "apply_env") return Either.right({ enabled: true, scope: "environment" })
  if (action === "clear_env") return Either.right({ scope: withoutEnvironment })
  if (action === "disable") return Either.right({ enabled: false, scope: clear_env ? withoutEnvironment : undefined })
  const keys = ["http_proxy", "https_proxy", "all_proxy"] as const
  if (keys.some((key) => given[key]?.includes(mask)))
    return Either.left(`${mask} hides a password. Leave that address out.`)
  const enabled = given.enabled ?? (keys.some((key) => given[key]) || undefined)
  const fields = { ...given, enabled, no_proxy: listOf(given.no_proxy), services: listOf(given.services) }
  const scope = given.scope ?? old.scope
  if (!(enabled ?? old.enabled)) return Either.right(fields)
  if (scope !== "environment" && !keys.some((key) => given[key] ?? old[key]))
    return Either.left("Give an address, or disable it.")
  if (scope === "services" && (fields.services ?? old.services).length === 0) return Either.left("Name the services.")
  return Either.right(fields)
}

export default Tool.make({
  name: "proxy_config",
  description: "Show or change the proxy that tools' HTTP requests go through.",
  input: Input,
  needs: [ConfigGeneration, ToolCalls],
  readOnly: onlyReads,
  consent: (input) => (onlyReads(input) ? undefined : consentTo(input, "the proxy")),
  insists: true,
  run: (input) =>
    Effect.gen(function* () {
      const config = yield* ConfigGeneration
      if (input.action === "list_services") {
        const tools = yield* (yield* ToolCalls).list(yield* currentCaller, yield* config.current())
        return {
          data: ["tool.*", ...tools.flatMap(({ spec }) => (spec.reach.includes("Http") ? `tool.${spec.name}` : []))],
        }
      }
      if (onlyReads(input)) return { data: shown(yield* config.current()) }
      const generation = yield* config.update((old) =>
        Either.mapBoth(fieldsFor(input, proxyConfig.of(old)), {
          onLeft: (message) => new ConfigError({ message: `Not saved. ${message}` }),
          onRight: (fields: Readonly<Record<string, unknown>>) => editsOf(["proxy"], fields),
        }),
      )
      const data = shown(generation)
      return { output: `${saved}\n${JSON.stringify(data)}`, data }
    }),
})
