import { createHash } from "node:crypto"
import type { Notes } from "../../services/Caller.ts"

export const fingerprint = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("base64url")

const keyOf = (real: string) => `files.seen:${real}`

export const noteSeen = (notes: Notes | undefined, real: string, bytes: Uint8Array): void => {
  if (notes === undefined) return
  const print = fingerprint(bytes)
  if (notes.get(keyOf(real)) !== print) notes.set(keyOf(real), print)
}

/** What a conversation knows of a file that now holds these bytes. */
export const knowledgeOf = (notes: Notes, real: string, bytes: Uint8Array): "unread" | "stale" | "current" => {
  const seen = notes.get(keyOf(real))
  return seen === undefined ? "unread" : seen === fingerprint(bytes) ? "current" : "stale"
}
