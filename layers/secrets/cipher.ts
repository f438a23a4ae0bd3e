import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto"

const algorithm = "aes-256-gcm"
const nonceBytes = 12
const tagBytes = 16

export const newKey = (): string => randomBytes(32).toString("base64url")

/** Nonce, ciphertext and tag. It opens only under the same `label`. */
export const encrypt = (key: string, label: string, plain: Uint8Array): Buffer => {
  const nonce = randomBytes(nonceBytes)
  const cipher = createCipheriv(algorithm, Buffer.from(key, "base64url"), nonce).setAAD(Buffer.from(label))
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()])
}

/** Throws if the key, the label or any byte differs. */
export const decrypt = (key: string, label: string, sealed: Uint8Array): Buffer => {
  const nonce = sealed.subarray(0, nonceBytes)
  const cipher = createDecipheriv(algorithm, Buffer.from(key, "base64url"), nonce, { authTagLength: tagBytes })
  cipher.setAAD(Buffer.from(label)).setAuthTag(sealed.subarray(-tagBytes))
  return Buffer.concat([cipher.update(sealed.subarray(nonceBytes, -tagBytes)), cipher.final()])
}
