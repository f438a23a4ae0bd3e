import { createHash, timingSafeEqual } from "node:crypto"

/** SHA-256, in hexadecimal. */
export const digest = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex")

/** Takes the same time wherever the two differ, and whatever their lengths. */
export const isSameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(Buffer.from(digest(a)), Buffer.from(digest(b)))
