import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto"
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { isSecretName, SecretError } from "../../services/Secrets.ts"
import { replaceFile } from "../replaceFile.ts"
import { keyFile } from "./keyFile.ts"

/** Its methods throw. */
export interface Vault {
  readonly names: () => ReadonlyArray<string>
  readonly read: (name: string) => string | undefined
  readonly write: (name: string, value: string) => void
  readonly remove: (name: string) => void
}

const keyName = "secrets.key"
const cipher = "aes-256-gcm"

export const inMemory = (seed: Readonly<Record<string, string>> = {}): Vault => {
  const values = new Map(Object.entries(seed))
  return {
    names: () => [...values.keys()],
    read: (name) => values.get(name),
    write: (name, value) => void values.set(name, value),
    remove: (name) => void values.delete(name),
  }
}

/** Changes whenever a secret is stored or removed. */
export const revisionOf = (home: string): number | undefined =>
  statSync(join(home, "secrets"), { throwIfNoEntry: false })?.mtimeMs

/** One file for each secret, so that writers need no lock. It holds `v1.NONCE.CIPHERTEXT.TAG`, bound to its name. */
export const inHome = (home: string): Vault => {
  const folder = join(home, "secrets")
  const keyPath = join(home, "keys", keyName)
  const names = () => (existsSync(folder) ? readdirSync(folder).filter(isSecretName) : [])

  const decrypt = (name: string, sealed: string) => {
    const [, nonce = "", body = "", tag = ""] = sealed.trim().split(".")
    const key = Buffer.from(readFileSync(keyPath, "utf8"), "base64url")
    const opening = createDecipheriv(cipher, key, Buffer.from(nonce, "base64url"), { authTagLength: 16 })
    opening.setAAD(Buffer.from(name)).setAuthTag(Buffer.from(tag, "base64url"))
    return Buffer.concat([opening.update(body, "base64url"), opening.final()]).toString()
  }

  return {
    names,
    read: (name) => {
      if (!names().includes(name)) return undefined
      const sealed = readFileSync(join(folder, name), "utf8")
      try {
        return decrypt(name, sealed)
      } catch {
        const message = `The secret ${name} cannot be decrypted with ${keyPath}. Restore that key, or run: chela secrets set ${name}`
        throw new SecretError({ reason: "damaged", message })
      }
    },
    write: (name, value) => {
      // On a disk that ignores case, the two would be one file.
      const twin = names().find((each) => each !== name && each.toLowerCase() === name.toLowerCase())
      if (twin) throw new SecretError({ reason: "invalid", message: `${twin} is stored already. Use that spelling.` })
      const key = keyFile(home, keyName, () => randomBytes(32).toString("base64url"))
      const nonce = randomBytes(12)
      const sealing = createCipheriv(cipher, Buffer.from(key, "base64url"), nonce).setAAD(Buffer.from(name))
      const body = Buffer.concat([sealing.update(value), sealing.final()])
      const parts = [nonce, body, sealing.getAuthTag()].map((part) => part.toString("base64url"))
      replaceFile(join(folder, name), `v1.${parts.join(".")}\n`)
    },
    remove: (name) => rmSync(join(folder, name)),
  }
}
