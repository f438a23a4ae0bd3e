import * as Effect from "effect/Effect"
import { randomBytes } from "node:crypto"
import { accessSync, closeSync, constants, fchmodSync, fchownSync, fsync, lstatSync, mkdirSync } from "node:fs"
import { openSync, renameSync, rmSync, type Stats, writeFile, writeFileSync } from "node:fs"
import { type FileHandle, open } from "node:fs/promises"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { codeOf } from "../../services/causes.ts"
import { FileError } from "../../services/Workspace.ts"
import { attempt, guardedOpen, type Place, smallBytes } from "./disk.ts"
import { changed, explain } from "./failures.ts"

const syncLater = promisify(fsync)
const writeLater = promisify(writeFile)

const using = async <A>(opening: Promise<FileHandle>, use: (file: FileHandle) => Promise<A>) => {
  const file = await opening
  try {
    return await use(file)
  } finally {
    await file.close()
  }
}

const spareName = (real: string) => join(dirname(real), `.chela-${randomBytes(6).toString("hex")}.tmp`)

/** The last look before a change, for a writer in another process. */
const assertUnchanged = ({ real, path }: Place, old: Stats | undefined) => {
  const now = lstatSync(real, { throwIfNoEntry: false })
  if (now?.ino !== old?.ino || now?.size !== old?.size || now?.mtimeMs !== old?.mtimeMs) throw changed(path)
}

/** Only what waits for the disk is worth handing to another thread. */
const withDescriptor = async (fd: number, use: (fd: number) => Promise<void>) => {
  try {
    await use(fd)
  } finally {
    closeSync(fd)
  }
}

const syncFolder = async (folder: string) => withDescriptor(openSync(folder, "r"), syncLater)

const swapIn = async (place: Place, bytes: Uint8Array, old: Stats | undefined, mode: number | undefined) => {
  const spare = spareName(place.real)
  try {
    await withDescriptor(openSync(spare, "wx", mode === undefined ? 0o666 : 0o600), async (fd) => {
      if (old) fchownSync(fd, old.uid, old.gid)
      if (bytes.length <= smallBytes) writeFileSync(fd, bytes)
      else await writeLater(fd, bytes)
      if (mode !== undefined) fchmodSync(fd, mode & 0o7777)
      await syncLater(fd)
    })
    assertUnchanged(place, old)
    renameSync(spare, place.real)
  } catch (error) {
    rmSync(spare, { force: true })
    throw error
  }
  // Some systems cannot sync a folder, and by now the change is made.
  await syncFolder(dirname(place.real)).catch(() => {})
}

const fill = async (file: FileHandle, bytes: Uint8Array) => {
  for (let at = 0; at < bytes.length;) at += (await file.write(bytes, at, bytes.length - at, at)).bytesWritten
  await file.truncate(bytes.length)
  await file.sync()
}

/** For a file that a rename would part from its other names or its owner. A copy lies beside it until it is whole. */
const overwrite = (place: Place, bytes: Uint8Array, old: Stats) =>
  using(open(place.real, constants.O_RDWR | guardedOpen), async (file) => {
    const before = await file.readFile()
    const copy = spareName(place.real)
    await swapIn({ ...place, real: copy }, before, undefined, 0o600)
    let isWhole = true
    try {
      assertUnchanged(place, old)
      await fill(file, bytes).catch(async (error: unknown) => {
        await fill(file, before).catch(() => {
          isWhole = false
          const { message } = explain(place.path, error)
          throw new FileError({ reason: "io", message: `${message} It is damaged; its old content is in ${copy}.` })
        })
        throw error
      })
    } finally {
      if (isWhole) rmSync(copy)
    }
  })

/** Holds for root too, whom the system would let through. */
export const assertWritable = ({ real, path }: Place, { mode }: Stats): void => {
  if ((mode & 0o222) === 0) {
    throw new FileError({ reason: "read_only", message: `${path} is read-only. Ask the user before changing that.` })
  }
  accessSync(real, constants.W_OK)
}

/** Replaces the file that `old` describes, or creates one. */
export const save = (
  place: Place,
  bytes: Uint8Array,
  old: Stats | undefined,
  mode = old?.mode,
): Effect.Effect<void, FileError> =>
  Effect.uninterruptible(
    attempt(place, async () => {
      if (old === undefined) {
        mkdirSync(dirname(place.real), { recursive: true })
        return swapIn(place, bytes, old, mode)
      }
      assertWritable(place, old)
      if (old.nlink > 1) await overwrite(place, bytes, old)
      else {
        await swapIn(place, bytes, old, mode).catch((error: unknown) =>
          codeOf(error) === "EPERM" || codeOf(error) === "EBUSY" ? overwrite(place, bytes, old) : Promise.reject(error),
        )
      }
    }),
  )
