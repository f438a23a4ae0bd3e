import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Redactor } from "../../services/Redactor.ts"
import { isSecretName, SecretError, secretReference, Secrets } from "../../services/Secrets.ts"
import { Home } from "../Home.ts"
import { inHome, inMemory, type Vault } from "./vault.ts"

const maxSecretChars = 16_384

const invalid = (message: string) => new SecretError({ reason: "invalid", message })
const explain = (error: unknown) =>
  error instanceof SecretError
    ? error
    : new SecretError({ reason: "io", message: `The secret store failed: ${String(error)}` })
const attempt = <A>(action: () => A) => Either.try({ try: action, catch: explain })

export const make = (
  vault: Vault,
  environment: Readonly<Record<string, string | undefined>>,
  hide: Redactor["Type"]["hide"],
): Secrets["Type"] => {
  const hidden = (value: string) => {
    hide(value)
    return Redacted.make(value)
  }

  const textOf = (name: string) => {
    const value = (Object.hasOwn(environment, name) && environment[name]?.trim()) || vault.read(name)
    if (value === undefined) {
      const message = `The secret ${name} is not set. The user can export ${name}, or run: chela secrets set ${name}`
      throw new SecretError({ reason: "missing", message })
    }
    hide(value)
    return value
  }
  const lookUp = (name: string) => attempt(() => Redacted.make(textOf(name)))

  return {
    get: (name) => Effect.suspend(() => lookUp(name)),
    find: (name) => Either.getOrUndefined(lookUp(name)),
    resolve: (value) =>
      Effect.suspend(() => attempt(() => hidden(value.replace(secretReference, (_, name: string) => textOf(name))))),
    set: Effect.fnUntraced(function* (name, secret) {
      const value = Redacted.value(secret)
      // The name is not repeated, since it may be a secret typed in the wrong place.
      if (!isSecretName(name)) return yield* invalid("Name a secret like a variable, such as GITHUB_TOKEN.")
      if (value === "" || value.length > maxSecretChars) {
        return yield* invalid(`A secret has 1 to ${maxSecretChars} characters.`)
      }
      hide(value)
      yield* attempt(() => vault.write(name, value))
    }),
    remove: (name) =>
      Effect.suspend(() =>
        attempt(() => {
          const isStored = vault.names().includes(name)
          if (isStored) vault.remove(name)
          return isStored
        }),
      ),
    list: () => Effect.suspend(() => attempt(() => vault.names().toSorted())),
  }
}

export const layer: Layer.Layer<Secrets, never, Home | Redactor> = Layer.effect(
  Secrets,
  Effect.gen(function* () {
    const { directory } = yield* Home
    return make(directory === undefined ? inMemory() : inHome(directory), process.env, (yield* Redactor).hide)
  }),
)
