import { createHmac } from "node:crypto"

const bearsOnModels = /_(API_KEY|BASE_URL)$|^(HTTPS?|ALL)_PROXY$/i

/** Lets two processes tell whether they would reach the same model with the same key, without showing the key. */
export const modelEnvironment = (token: string, keyNames: ReadonlyArray<string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value && (bearsOnModels.test(name) || keyNames.includes(name))
        ? [[name, createHmac("sha256", token).update(value).digest("hex")]]
        : [],
    ),
  )
