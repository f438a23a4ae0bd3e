import * as Layer from "effect/Layer"
import { mask, Redactor } from "../../services/Redactor.ts"

const secretName = /(^|_)(API_?KEY|SECRET|TOKEN|PASSWORD)(_|$)/i
/** Masking anything shorter would damage ordinary text. */
const minSecretLength = 8

export const make = (environment: Readonly<Record<string, string | undefined>>): Redactor["Type"] => {
  const secrets = new Set<string>()
  const hide = (secret: string) => {
    if (secret.length >= minSecretLength) secrets.add(secret)
  }
  for (const [name, value] of Object.entries(environment)) if (value && secretName.test(name)) hide(value)
  return {
    hide,
    redact: (text) => {
      let masked = text
      for (const secret of secrets) masked = masked.replaceAll(secret, mask)
      return masked
    },
  }
}

export const layer: Layer.Layer<Redactor> = Layer.sync(Redactor, () => make(process.env))
