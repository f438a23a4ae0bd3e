import { randomBytes, scryptSync } from "node:crypto"
import { decrypt, encrypt } from "../secrets/cipher.ts"
import { problem } from "./attempt.ts"

/** File contents in base64, by their path in the home. */
export type Sealed = Readonly<Record<string, string>>

export const passphraseVariable = "CHELA_BACKUP_PASSPHRASE"

const saltBytes = 16
const label = "chela backup 1"
const cost = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 1024 * 1024 }

const keyFrom = (passphrase: string, salt: Uint8Array) =>
  scryptSync(passphrase.normalize("NFKC"), salt, 32, cost).toString("base64url")

export const seal = (passphrase: string, files: Sealed): Buffer => {
  const salt = randomBytes(saltBytes)
  return Buffer.concat([salt, encrypt(keyFrom(passphrase, salt), label, Buffer.from(JSON.stringify(files)))])
}

export const unseal = (passphrase: string, bytes: Uint8Array): Sealed => {
  const key = keyFrom(passphrase, bytes.subarray(0, saltBytes))
  try {
    return JSON.parse(decrypt(key, label, bytes.subarray(saltBytes)).toString())
  } catch {
    throw problem("That is not the passphrase of this backup.")
  }
}
