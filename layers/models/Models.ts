import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { modelsConfig, type ModelsConfig } from "../../services/config/models.ts"
import { type Model, type ModelChoice, ModelError, Models } from "../../services/Models.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Secrets } from "../../services/Secrets.ts"
import { makeConnections } from "./connections.ts"
import { withFailover } from "./failover.ts"
import { makeModel, type Provided } from "./model.ts"
import { defaultModel, listProviders, modelOf, type Sources, type Target, targetOf } from "./target.ts"

interface Resolved {
  readonly model: Model
  readonly members: ReadonlyArray<Provided>
  readonly targets: ReadonlyArray<Target>
}

const maxKept = 256

/** A role's model, then those that stand in for it. */
const targetsOf = ({ model, baseUrl }: ModelChoice, config: Sources, role: "main" | "compaction") =>
  Either.gen(function* () {
    if (baseUrl !== undefined && model === undefined && config.main === undefined) {
      const message = "An address needs a model too: pass --model openai-compatible/ID."
      return yield* Either.left(new ModelError({ reason: "setup", message }))
    }
    const isConfigured = model === undefined || config.main === undefined || modelOf(config.main) === model
    const main = yield* targetOf(
      (isConfigured ? config.main : undefined) ?? model ?? (yield* defaultModel(config)),
      config,
      baseUrl,
    )
    // Whoever picks a model in place of the config's, a local one perhaps, does not mean it to go to the config's fallbacks.
    const spares = [...(main.fallback ?? []), ...(isConfigured ? config.fallback : [])]
    const chain = Arr.prepend(yield* Either.all(spares.map((each) => targetOf(each, config))), main)
    return isConfigured && role === "compaction" && config.compaction
      ? Arr.prepend(chain, yield* targetOf(config.compaction, config))
      : chain
  })

const make = Effect.gen(function* () {
  const { hide, redact } = yield* Redactor
  const connect = yield* makeConnections
  const clock = yield* Effect.clock
  const kept = new WeakMap<ModelsConfig, Map<string, Resolved>>()

  const secrets = yield* Secrets
  const keyNamed = (name: string) => {
    const secret = secrets.find(name)
    return (secret && Redacted.value(secret).trim()) || undefined
  }
  const hasOldKey = ({ key, keyEnv }: Target) => keyEnv !== undefined && keyNamed(keyEnv) !== key

  const provide = (target: Target, config: ModelsConfig) => {
    if (target.key) hide(target.key)
    return Effect.tryPromise({
      try: () => makeModel(target, config, connect, redact),
      catch: (cause) =>
        new ModelError({
          reason: "setup",
          message: `No connection to ${target.name} can be made (${String(cause)}). Check the proxy settings.`,
        }),
    })
  }

  return Models.of({
    resolve: Effect.fnUntraced(function* (choice, generation, role = "main") {
      const config = modelsConfig.of(generation)
      const known = kept.get(config) ?? new Map<string, Resolved>()
      kept.set(config, known)
      const key = JSON.stringify([choice.model, choice.baseUrl, config.compaction ? role : "main"])
      let resolved = known.get(key)
      if (!resolved || resolved.targets.some(hasOldKey)) {
        known.delete(key)
        const targets = yield* targetsOf(choice, { ...config, keyNamed }, role)
        const members = yield* Effect.forEach(targets, (each) => provide(each, config))
        if (known.size >= maxKept) known.clear()
        resolved = known.get(key) ?? { model: withFailover(members, clock), members, targets }
        known.set(key, resolved)
      }
      for (const member of resolved.members) yield* member.learnWindow
      return resolved.model
    }),
    providers: (generation) => Effect.sync(() => listProviders({ ...modelsConfig.of(generation), keyNamed })),
  })
})

export const layer: Layer.Layer<Models, never, Redactor | Secrets> = Layer.scoped(Models, make)
