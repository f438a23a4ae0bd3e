import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { mask, Redactor } from "../../services/Redactor.ts"
import { Home } from "../Home.ts"
import { maskShapes, secretsIn, spellingsOf } from "./shapes.ts"
import { inHome, revisionOf } from "./vault.ts"

/** Masking anything shorter would damage ordinary text. */
export const minSecretLength = 8
const recheckMs = 50

export const make = (environment: Readonly<Record<string, string | undefined>>): Redactor["Type"] => {
  const secrets = new Set<string>()
  let spellings: ReadonlyArray<string> = []
  const hide = (secret: string) => {
    if (secret.length < minSecretLength || secrets.has(secret)) return
    secrets.add(secret)
    // The longest go first, so that a secret within another leaves nothing of the outer one.
    spellings = [...new Set([...spellings, ...spellingsOf(secret)])].sort((a, b) => b.length - a.length)
  }
  secretsIn(environment).forEach(hide)
  return {
    hide,
    redact: (text) => {
      if (text.length < minSecretLength) return text
      let masked = text
      for (const spelling of spellings) if (masked.includes(spelling)) masked = masked.replaceAll(spelling, mask)
      return maskShapes(masked)
    },
  }
}

/** Also masks what the home stores, before any tool has asked for it and whichever process stored it. */
const withStored = ({ hide, redact }: Redactor["Type"], home: string): Redactor["Type"] => {
  const vault = inHome(home)
  let revision: number | undefined
  let checkedAt = -Infinity
  const learn = () => {
    const now = revisionOf(home)
    if (now === revision) return
    // What cannot be decrypted cannot be used either, and `Secrets` says so.
    for (const name of vault.names()) Either.try(() => hide(vault.read(name) ?? ""))
    revision = now
  }
  return {
    hide,
    redact: (text) => {
      if (performance.now() - checkedAt > recheckMs) {
        Either.try(learn)
        checkedAt = performance.now()
      }
      return redact(text)
    },
  }
}

export const layer: Layer.Layer<Redactor, never, Home> = Layer.effect(
  Redactor,
  Effect.map(Home, ({ directory }) =>
    directory === undefined ? make(process.env) : withStored(make(process.env), directory),
  ),
)
