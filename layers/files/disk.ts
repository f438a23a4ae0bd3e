import * as Effect from "effect/Effect"
import { closeSync, constants, fstatSync, lstatSync, openSync, read, readSync, type Stats } from "node:fs"
import { promisify } from "node:util"
import type { FileError, FileKind } from "../../services/Workspace.ts"
import { readUpTo } from "../readUpTo.ts"
import { explain, missing, tooLarge, wrongKind } from "./failures.ts"

/** A path that the policy has cleared, and the caller's spelling of it, for messages. */
export interface Place {
  readonly real: string
  readonly path: string
}

/** If the file was swapped after it was checked, a link is not followed and a pipe does not block. */
export const guardedOpen = constants.O_NOFOLLOW | constants.O_NONBLOCK

const chunkBytes = 1024 * 1024
/** Up to here, reading or writing takes less time than handing it to another thread. */
export const smallBytes = 64 * 1024
const readLater = promisify(read)

/** The coarsest step of a file system's clock. Two changes within one step can leave the same times. */
const clockStepMs = 2000

export const versionOf = ({ dev, ino, size, mtimeMs, ctimeMs }: Stats): string | undefined =>
  Date.now() - Math.max(mtimeMs, ctimeMs) > clockStepMs ? `${dev}:${ino}:${size}:${mtimeMs}:${ctimeMs}` : undefined

export const attempt = <A>({ path }: Place, action: () => Promise<A>): Effect.Effect<A, FileError> =>
  Effect.tryPromise({ try: action, catch: (error) => explain(path, error) })

export const kindOf = (stats: Pick<Stats, "isFile" | "isDirectory">): FileKind =>
  stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "special"

export const statsOf = ({ real, path }: Place): Effect.Effect<Stats | undefined, FileError> =>
  Effect.try({ try: () => lstatSync(real, { throwIfNoEntry: false }), catch: (error) => explain(path, error) })

/** Undefined when nothing is there. Anything but a plain file fails, unopened. */
export const fileStatsOf = (place: Place): Effect.Effect<Stats | undefined, FileError> =>
  Effect.tap(statsOf(place), (stats) =>
    stats === undefined || stats.isFile() ? Effect.void : wrongKind(place.path, kindOf(stats), "file"),
  )

export const existing = (place: Place, stats: Stats | undefined): Effect.Effect<Stats, FileError> =>
  stats === undefined ? missing(place.path) : Effect.succeed(stats)

export async function* chunksOf({ real, path }: Place): AsyncGenerator<Uint8Array> {
  const fd = openSync(real, constants.O_RDONLY | guardedOpen)
  try {
    const stats = fstatSync(fd)
    if (!stats.isFile()) throw wrongKind(path, kindOf(stats), "file")
    // The size is only a hint: a file may grow, and those of /proc claim to be empty.
    const most = Math.min(stats.size || smallBytes, chunkBytes)
    for (let total = 0; ;) {
      // The first chunk is small, since a reader often wants only the start.
      const length = total === 0 ? Math.min(most, smallBytes) : most
      const buffer = Buffer.allocUnsafe(length)
      const isQuick = length <= smallBytes && total <= smallBytes
      const count = isQuick ? readSync(fd, buffer) : (await readLater(fd, buffer, 0, length, null)).bytesRead
      if (count === 0) return
      total += count
      yield buffer.subarray(0, count)
    }
  } finally {
    closeSync(fd)
  }
}

export const readWhole = (place: Place, stats: Stats, maxBytes: number): Effect.Effect<Uint8Array, FileError> =>
  stats.size > maxBytes
    ? tooLarge(place.path, maxBytes)
    : attempt(place, async () => {
        const { bytes, truncated } = await readUpTo(chunksOf(place), maxBytes)
        if (truncated) throw tooLarge(place.path, maxBytes)
        return bytes
      })
