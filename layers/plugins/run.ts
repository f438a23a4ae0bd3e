import { createPlugin } from "@extism/extism"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { currentCaller, withCaller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { pluginsConfig } from "../../services/config/plugins.ts"
import { Http } from "../../services/Http.ts"
import { tableFilledIn } from "../outside/filledIn.ts"
import { asFetch } from "../web/asFetch.ts"
import type { Plugin } from "./installed.ts"
import { withMemoryCap } from "./memoryCap.ts"

class PluginError extends Data.TaggedError("PluginError")<{ readonly message: string }> {}

const pagesPerMb = 16
const maxVarBytes = 1024 * 1024

/** Each call gets a fresh instance on a thread of its own, with no files and no sockets, which ends with the call. */
export const runPlugin = Effect.fnUntraced(function* ({ manifest, wasm }: Plugin, tool: string, input: unknown) {
  const caller = yield* currentCaller
  const http = yield* Http
  const settings = pluginsConfig.of(caller.generation)
  const { name, permissions, allowed_hosts } = manifest
  const values = permissions.includes("config_read") ? (settings.config[name] ?? {}) : {}
  const config = yield* tableFilledIn(values)
  const maxPages = settings.max_memory_mb * pagesPerMb
  const failed = (cause: unknown) => new PluginError({ message: `The plugin ${name} failed: ${messageOf(cause)}` })
  const ended = new AbortController()
  const guarded = asFetch((request) => withCaller(http.open(request), caller), {
    domains: { allowed_domains: allowed_hosts },
    service: `plugin.${name}`,
  })

  const start = () =>
    createPlugin(
      { wasm: [{ data: withMemoryCap(wasm, maxPages) }] },
      {
        runInWorker: true,
        useWasi: true,
        config,
        memory: { maxPages, maxVarBytes },
        logLevel: "silent",
        // The guard judges the host.
        allowedHosts: permissions.includes("http_client") ? ["*"] : [],
        fetch: (url, init) => guarded(url, { ...init, signal: ended.signal }),
        nodeWorkerArgs: { execArgv: ["--no-warnings"], env: {} },
      },
    )
  const starting = yield* Effect.try({ try: start, catch: failed })
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      ended.abort()
      starting.then((instance) => instance.close()).catch(() => {})
    }),
  )
  const output = yield* Effect.tryPromise({
    try: async () => (await starting).call(tool, JSON.stringify(input)),
    catch: failed,
  })
  return { success: true, output: output?.text() ?? "" }
})
