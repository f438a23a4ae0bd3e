import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { secretReference, Secrets } from "../../services/Secrets.ts"

/** Only what a reference stands for is a secret: a plain value, such as a folder, must not be masked in results. */
export const filledIn = Effect.fnUntraced(function* (text: string) {
  const secrets = yield* Secrets
  const values = new Map<string, string>()
  for (const [, name = ""] of text.matchAll(secretReference)) values.set(name, Redacted.value(yield* secrets.get(name)))
  return text.replaceAll(secretReference, (_, name: string) => values.get(name) ?? "")
})

export const tableFilledIn = (table: Readonly<Record<string, string>>) =>
  Effect.all(Object.fromEntries(Object.entries(table).map(([key, value]) => [key, filledIn(value)])))
