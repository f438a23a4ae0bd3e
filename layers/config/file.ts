import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Runtime from "effect/Runtime"
import { statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { type Generation, valueAt } from "../../services/config/Section.ts"
import { type ConfigError, ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { checked } from "./checked.ts"

/** An editor empties a file before it fills it, and an empty config is a valid one. */
const settleMs = 150
const watchMs = 1000
const absent = "absent"

export const configPath = (home: string): string => join(home, "config.toml")

const stampOf = (path: string) =>
  Either.getOrElse(
    Either.try(() => {
      const stats = statSync(path, { throwIfNoEntry: false })
      return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : absent
    }),
    () => "unreadable",
  )

export const load = Effect.fnUntraced(function* (path: string): Effect.fn.Return<Generation["values"], ConfigError> {
  if (stampOf(path) === absent) return {}
  const { text, values } = yield* (yield* Effect.promise(() => import("./toml.ts"))).readToml(path)
  return yield* checked(values, path, text)
})

/** The home's config as it is saved now, for work that starts no runtime. */
export const savedConfig = (home: string): Effect.Effect<Generation, ConfigError> =>
  Effect.map(load(configPath(home)), (values) => ({ id: 1, values }))

/** Whether the home's data is in PostgreSQL. False when its config cannot be read. */
export const isOfCluster = (home: string): Effect.Effect<boolean> =>
  Effect.match(savedConfig(home), {
    onSuccess: (saved) => valueAt(saved, "cluster.database_url") !== undefined,
    onFailure: () => false,
  })

const make = Effect.fnUntraced(function* (path: string) {
  let stamp = stampOf(path)
  let current: Generation = { id: 1, values: yield* load(path) }
  const publish = (values: Generation["values"]) =>
    JSON.stringify(values) === JSON.stringify(current.values) ? current : (current = { id: current.id + 1, values })
  const alone = (yield* Effect.makeSemaphore(1)).withPermits(1)
  // A warning goes to the host's log, whoever's call noticed the change.
  const inHost = Runtime.runFork(yield* Effect.runtime())
  const warn = ({ message }: ConfigError) =>
    void inHost(
      Effect.logWarning(`The last good config stays in use, but Chela will not start with this one.\n${message}`),
    )

  const reload = Effect.gen(function* () {
    const seen = stampOf(path)
    if (seen === stamp) return current
    yield* Effect.promise(() => setTimeout(settleMs))
    const loaded = yield* Effect.either(load(path))
    if (stampOf(path) !== seen) return current
    stamp = seen
    Either.match(loaded, { onLeft: warn, onRight: publish })
    return current
  })
  const latest = Effect.suspend(() => (stampOf(path) === stamp ? Effect.succeed(current) : alone(reload)))

  yield* Effect.acquireRelease(
    Effect.sync(() => setInterval(() => inHost(latest), watchMs).unref()),
    (timer) => Effect.sync(() => clearInterval(timer)),
  )

  return ConfigGeneration.of({
    current: () => latest,
    update: (change) =>
      Effect.promise(() => import("./save.ts")).pipe(
        Effect.flatMap(({ save }) => Either.map(save(path, change), publish)),
        alone,
      ),
  })
})

/** The `config.toml` of a home, read again when it changes. */
export const layer = (home: string): Layer.Layer<ConfigGeneration, ConfigError> =>
  Layer.scoped(ConfigGeneration, make(configPath(home)))
