import * as Effect from "effect/Effect"
import { createHash } from "node:crypto"
import type { Notes } from "../../services/Caller.ts"
import type { FileInfo } from "../../services/Workspace.ts"

export const fingerprint = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("base64url")

const keyOf = (real: string) => `files.seen:${real}`
/** No fingerprint starts with it. */
const versionMark = "@"

/** Keeps a fingerprint of the bytes or, for a file that was read only in part, its version. */
export const noteSeen = (notes: Notes | undefined, real: string, seen: Uint8Array | string): void => {
  if (notes === undefined) return
  const print = typeof seen === "string" ? versionMark + seen : fingerprint(seen)
  if (notes.get(keyOf(real)) !== print) notes.set(keyOf(real), print)
}

/** What a conversation knows of a file that holds these bytes. The version is asked for after they were read. */
export const knowledgeOf = <E>(
  notes: Notes,
  real: string,
  bytes: Uint8Array,
  info: Effect.Effect<FileInfo, E>,
): Effect.Effect<"unread" | "stale" | "current", E> => {
  const seen = notes.get(keyOf(real))
  if (typeof seen !== "string") return Effect.succeed("unread")
  const verdict = (print: string) => (seen === print ? "current" : "stale")
  return seen.startsWith(versionMark)
    ? Effect.map(info, ({ version }) => verdict(versionMark + version))
    : Effect.succeed(verdict(fingerprint(bytes)))
}
