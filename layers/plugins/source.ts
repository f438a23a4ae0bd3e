import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { AgentConfig } from "../../services/AgentConfig.ts"
import { pluginsConfig } from "../../services/config/plugins.ts"
import type { Generation } from "../../services/config/Section.ts"
import { Http } from "../../services/Http.ts"
import { Secrets } from "../../services/Secrets.ts"
import type { ServiceTag } from "../../services/Service.ts"
import { type ToolSource, wantsAll } from "../../services/ToolSources.ts"
import { plainCall, type Registration } from "../../services/ToolCalls.ts"
import { Home } from "../Home.ts"
import { makeShelf } from "../outside/shelf.ts"
import { outsideSpec } from "../outside/spec.ts"
import { installedPlugins, type Plugin } from "./installed.ts"
import { loadWasiQuietly } from "./quietWasi.ts"

const needsOf = { http_client: [Http], config_read: [AgentConfig, Secrets] }

/** Makes a check of a JSON Schema, which says what is wrong with a value. */
type CheckOf = (schema: Readonly<Record<string, unknown>>) => Effect.Effect<(value: unknown) => string | undefined>

/** The tools of the home's plugins, read again with each config and each search. */
export const pluginSource = Effect.fnUntraced(function* (checkOf: CheckOf) {
  const { directory } = yield* Home
  const services = yield* Effect.context<Http | Secrets>()
  const shelve = yield* makeShelf
  const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let latest: Generation | undefined
  let shelved = ""

  const toolsOf = (plugin: Plugin, timeoutMs: number) =>
    Effect.forEach(plugin.manifest.tools, ({ name: tool, description, parameters: schema }) => {
      const { name: family, permissions } = plugin.manifest
      const parameters = { properties: {}, ...schema, type: "object" }
      // Without the network, an instance can change nothing that outlasts it.
      const traits = {
        readOnly: !permissions.includes("http_client"),
        destructive: false,
        concurrent: true,
        repeatable: false,
      }
      const needs = permissions.flatMap((permission): ReadonlyArray<ServiceTag> => needsOf[permission])
      const spec = outsideSpec({ source: "plugin", family, tool, description, parameters, needs, asks: false, traits })
      const run = (input: unknown) =>
        Effect.promise(() => {
          loadWasiQuietly()
          return import("./run.ts")
        }).pipe(
          Effect.flatMap(({ runPlugin }) => runPlugin(plugin, tool, input)),
          Effect.provideService(Http, Context.get(services, Http)),
          Effect.provideService(Secrets, Context.get(services, Secrets)),
        )
      return Effect.map(Effect.cached(checkOf(parameters)), (compiled): Registration => ({
        spec,
        load: Effect.map(compiled, (check) => (input) => {
          const problem = check(input)
          return problem ? Either.left(problem) : Either.right(plainCall(traits, timeoutMs, run(input)))
        }),
      }))
    })

  const reshelve = Effect.fnUntraced(function* (asked: Generation) {
    const generation = latest && latest.id > asked.id ? latest : asked
    const { enabled, trusted_keys, timeout_secs } = pluginsConfig.of(generation)
    const { plugins = [], rejected = [] } =
      enabled && directory !== undefined ? installedPlugins(directory, trusted_keys) : {}
    const state = JSON.stringify([timeout_secs, rejected, plugins.map(({ fingerprint }) => fingerprint)])
    if (state !== shelved) {
      for (const reason of rejected) yield* Effect.logWarning(`Rejected the plugin ${reason}`)
      yield* shelve((yield* Effect.forEach(plugins, (plugin) => toolsOf(plugin, timeout_secs * 1000))).flat())
    }
    latest = generation
    shelved = state
  })

  const source: ToolSource = (generation, want) =>
    wantsAll(want) || generation.id > (latest?.id ?? 0) ? inTurn(reshelve(generation)) : Effect.void
  return source
})
