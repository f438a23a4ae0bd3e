import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { existsSync, realpathSync, rmdirSync } from "node:fs"
import { unlink } from "node:fs/promises"
import { dirname } from "node:path"
import { type FileError, maxFileBytes } from "../../services/Workspace.ts"
import { attempt, readWhole, statsOf } from "../files/disk.ts"
import { save } from "../files/save.ts"
import { fingerprint } from "../files/seen.ts"
import type { UndoneFile, UndoRequest } from "./Undo.ts"

/** What one turn did to one file. A state is a fingerprint, or one of the two below. */
export interface Kept {
  readonly path: string
  readonly original: string
  readonly mode: number | null
  readonly latest: string
  /** Before the latest change, which may have failed after it was noted. */
  readonly prior: string
  /** 1 when something else changed the file between two of the turn's edits. */
  readonly mixed: number
  /** The nearest folder above the file that was there before. */
  readonly anchor: string
}

export const noFile = "none"
export const tooLarge = "large"

export const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path))

const removeEmptyFolders = (folder: string, anchor: string): void => {
  if (folder.length > anchor.length && Either.isRight(Either.try(() => rmdirSync(folder)))) {
    removeEmptyFolders(dirname(folder), anchor)
  }
}

const conflictOf = ({ latest, prior, mixed }: Kept, state: string) => {
  if (state !== latest && state !== prior) return "it has changed since"
  return mixed ? "it was also changed between the turn's edits" : undefined
}

export interface Step<E> {
  readonly file: UndoneFile
  readonly apply: Effect.Effect<void, FileError | E>
}

/** Looks at the file as it is now, and changes nothing yet. */
export const plan = Effect.fnUntraced(function* <E>(
  kept: Kept,
  changed: UndoRequest["changed"],
  content: Effect.Effect<Uint8Array, E>,
): Effect.fn.Return<Step<E>, FileError> {
  const { path, original } = kept
  const place = { real: path, path }
  const leave = (conflict?: string): Step<E> => ({ file: { path, action: "none", conflict }, apply: Effect.void })

  const folder = nearestFolder(path)
  if (realpathSync(folder) !== folder) return leave("a folder above it is now a link")
  const stats = yield* statsOf(place)
  if (stats && !stats.isFile()) return leave("it is no longer a plain file")
  if (original === tooLarge) return leave("it was too large to keep")
  const isLarge = stats !== undefined && stats.size > maxFileBytes
  const state = !stats ? noFile : isLarge ? tooLarge : fingerprint(yield* readWhole(place, stats, maxFileBytes))
  if (state === original) return leave()
  if (stats && (stats.mode & 0o222) === 0) return leave("it is read-only")

  const conflict = conflictOf(kept, state)
  if (conflict && changed !== "overwrite") return leave(conflict)
  if (original !== noFile) {
    const apply = Effect.flatMap(content, (bytes) => save(place, bytes, stats, stats?.mode ?? kept.mode ?? undefined))
    return { file: { path, action: "restore", conflict }, apply }
  }
  const apply = attempt(place, () => unlink(path).then(() => removeEmptyFolders(dirname(path), kept.anchor)))
  return { file: { path, action: "remove", conflict }, apply }
})
