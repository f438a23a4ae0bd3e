import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { isSecretName, SecretError } from "../../services/Secrets.ts"
import { replaceFile } from "../replaceFile.ts"
import { decrypt, encrypt, newKey } from "./cipher.ts"
import { keyFile } from "./keyFile.ts"

/** Its methods throw. */
export interface Vault {
  readonly names: () => ReadonlyArray<string>
  readonly read: (name: string) => string | undefined
  readonly write: (name: string, value: string) => void
  readonly remove: (name: string) => void
}

const keyName = "secrets.key"
const format = "v1."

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

/** One file for each secret, so that writers need no lock. */
export const inHome = (home: string): Vault => {
  const folder = join(home, "secrets")
  const keyPath = join(home, "keys", keyName)
  const names = () => (existsSync(folder) ? readdirSync(folder).filter(isSecretName) : [])

  return {
    names,
    read: (name) => {
      if (!names().includes(name)) return undefined
      const sealed = readFileSync(join(folder, name), "utf8")
      try {
        return decrypt(
          readFileSync(keyPath, "utf8"),
          name,
          Buffer.from(sealed.slice(format.length), "base64url"),
        ).toString()
      } catch {
        const message = `The secret ${name} cannot be decrypted with ${keyPath}. Restore that key, or run: chela secrets set ${name}`
        throw new SecretError({ reason: "damaged", message })
      }
    },
    write: (name, value) => {
      // On a disk that ignores case, the two would be one file.
      const twin = names().find((each) => each !== name && each.toLowerCase() === name.toLowerCase())
      if (twin) throw new SecretError({ reason: "invalid", message: `${twin} is stored already. Use that spelling.` })
      const sealed = encrypt(keyFile(home, keyName, newKey), name, Buffer.from(value))
      replaceFile(join(folder, name), format + sealed.toString("base64url"))
    },
    remove: (name) => rmSync(join(folder, name)),
  }
}
