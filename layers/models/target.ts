import * as Either from "effect/Either"
import type { ModelsConfig } from "../../services/config/models.ts"
import { ModelError, type ProviderListing } from "../../services/Models.ts"
import { type Preset, presets } from "./presets.ts"

export type Role = NonNullable<ModelsConfig["main"]>

/** One model at one address. */
export type Target = ModelsConfig["settings"][string] & {
  /** `provider/id`. */
  readonly name: string
  readonly id: string
  readonly preset: Preset
  readonly baseUrl: URL
  readonly key: string | undefined
  /** Where the key came from, or would have. */
  readonly keyEnv: string | undefined
}

/** The key for an address that is given with the run. */
const givenAddressKeyEnv = "CHELA_API_KEY"

const variable = (name: string | undefined) => (name && process.env[name]?.trim()) || undefined

/** The models' config, and the way to the keys that it names. */
export type Sources = ModelsConfig & { readonly keyNamed: (name: string) => string | undefined }

const findKey = (names: ReadonlyArray<string>, { keyNamed }: Sources) => {
  const keyEnv = names.find((name) => keyNamed(name)) ?? names[0]
  return { keyEnv, key: keyEnv && keyNamed(keyEnv) }
}

const setup = (message: string) => Either.left(new ModelError({ reason: "setup", message }))
const originOf = (address: string | undefined) => URL.parse(address ?? "")?.origin
const providerNames = (config: Sources) => [...new Set([...presets.keys(), ...Object.keys(config.providers)])]

export const modelOf = (role: Role): string => (typeof role === "string" ? role : role.model)

const providerOf = (name: string, config: Sources, givenAddress?: string) => {
  const own = Object.hasOwn(config.providers, name) ? config.providers[name] : undefined
  const presetName = own?.preset ?? (own && !presets.has(name) ? "openai-compatible" : name)
  const preset = presets.get(presetName)
  if (!preset) return setup(`There is no provider "${presetName}". Use one of: ${providerNames(config).join(", ")}.`)
  const vendorAddress = variable(preset.baseUrlEnv) ?? preset.baseUrl
  const configured = own?.base_url ?? vendorAddress
  const address = givenAddress ?? configured
  if (address === undefined) return setup(`${name} needs an address: pass --base-url URL.`)
  const baseUrl = URL.parse(address)
  if (!baseUrl || !/^https?:$/.test(baseUrl.protocol)) {
    return setup(`The address of ${name} must be a URL that starts with http:// or https://.`)
  }

  // Each key is bound to one origin, so that naming another address never carries a key there.
  const isOwnKey = own?.api_key_env !== undefined && baseUrl.origin === originOf(configured)
  const ownKeys = isOwnKey ? [own.api_key_env] : undefined
  const required = ownKeys ?? (baseUrl.origin === originOf(vendorAddress) ? preset.keyEnv : undefined)
  const { key, keyEnv } = findKey(required ?? (givenAddress === undefined ? [] : [givenAddressKeyEnv]), config)
  const isKeyless = !isOwnKey && baseUrl.origin !== originOf(preset.baseUrl)
  if (required && !isKeyless && key === undefined)
    return setup(`${name} needs a key: set ${keyEnv}, or store it with "chela secrets set ${keyEnv}".`)
  if (key && /[^ -~]/.test(key)) return setup(`${keyEnv} holds a character that no key has. Copy the key again.`)
  return Either.right({ preset, baseUrl, key, keyEnv })
}

export const targetOf = (role: Role, config: Sources, address?: string): Either.Either<Target, ModelError> => {
  const { model: name, ...effort } = typeof role === "string" ? { model: role } : role
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(name) ?? []
  if (!provider || !id) {
    return setup(
      `Name the model as PROVIDER/ID, not "${name}". The providers are: ${providerNames(config).join(", ")}.`,
    )
  }
  return Either.map(providerOf(provider, config, address), (found) => ({
    ...config.settings[name],
    ...effort,
    ...found,
    name,
    id,
  }))
}

/** The default model of the first provider that has a key. */
export const defaultModel = (config: Sources): Either.Either<string, ModelError> => {
  for (const [name, preset] of presets) {
    const provider = Either.getOrUndefined(providerOf(name, config))
    if (preset.defaultModel && provider?.key) return Either.right(`${name}/${preset.defaultModel}`)
  }
  const keys = new Set([...presets.values()].flatMap(({ keyEnv }) => keyEnv?.[0] ?? []))
  return setup(
    `No model is configured. Set one of ${[...keys].join(", ")}; or pass --model PROVIDER/ID, ` +
      "such as --model openai-compatible/ID --base-url URL; or set models.main in the config.",
  )
}

export const listProviders = (config: Sources): ReadonlyArray<ProviderListing> => {
  const roles = [config.main, config.compaction, ...config.fallback].flatMap((role) => (role ? modelOf(role) : []))
  const defaults = [...presets].flatMap(([name, { defaultModel: id }]) => (id ? `${name}/${id}` : []))
  const known = [...new Set([...roles, ...Object.keys(config.settings), ...defaults])]
  return providerNames(config).map((name) => ({
    name,
    isReady: Either.isRight(providerOf(name, config)),
    models: known.filter((model) => model.startsWith(`${name}/`)),
  }))
}
