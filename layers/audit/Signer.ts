import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from "node:crypto"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import { keyFile } from "../secrets/keyFile.ts"

/** Signs with the home's Ed25519 key, so that anyone with the public key can check a receipt. */
export class Signer extends Context.Tag("chela/Signer")<
  Signer,
  { readonly sign: (hash: string) => string; readonly publicKey: () => KeyObject }
>() {}

const generate = () =>
  generateKeyPairSync("ed25519", {
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  }).privateKey

export const make = (home: string | undefined): Signer["Type"] => {
  const key = createPrivateKey(keyFile(home, "receipts.pem", generate))
  return {
    sign: (hash) => sign(null, Buffer.from(hash), key).toString("base64url"),
    publicKey: () => createPublicKey(key),
  }
}

export const layer: Layer.Layer<Signer, StoreError, Home> = Layer.effect(
  Signer,
  Effect.flatMap(Home, ({ directory }) =>
    Effect.try({
      try: () => make(directory),
      catch: (cause) =>
        new StoreError({ message: `The receipt key in ${directory}/keys is unusable: ${String(cause)}` }),
    }),
  ),
)
