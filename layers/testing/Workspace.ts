import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { posix } from "node:path"
import { currentCaller } from "../../services/Caller.ts"
import { Refused } from "../../services/Policy.ts"
import { type FileInfo, type FolderEntry, maxFileBytes, Workspace } from "../../services/Workspace.ts"
import { belowFile, missing, tooLarge, wrongKind } from "../files/failures.ts"
import { listingOf } from "../files/listing.ts"
import { makeQueue } from "../files/queue.ts"
import { mock } from "./mock.ts"

/** Contents by path, relative to the workspace of whoever calls. */
export type FileSeed = Readonly<Record<string, string | Uint8Array>>

/** Folders exist as long as they hold a file. Nothing outside the workspace is within reach. */
export const inMemory = (seed: FileSeed) => {
  const files = new Map(Object.entries(seed).map(([path, content]) => [posix.normalize(path), Buffer.from(content)]))
  const queued = makeQueue()

  const below = (key: string) => {
    const start = key === "" ? "" : `${key}/`
    return [...files].flatMap(([path, bytes]) =>
      path.startsWith(start) ? { path: path.slice(start.length), bytes } : [],
    )
  }

  const locate = Effect.fnUntraced(function* (path: string) {
    const { workspace } = yield* currentCaller
    const real = posix.resolve(workspace ?? "/", path)
    const key = workspace === undefined ? ".." : posix.relative(workspace, real)
    if (key.split("/")[0] === "..") return yield* new Refused({ message: `${real} is outside the workspace.` })
    return { real, key }
  })

  const isFolder = (key: string) => !files.has(key) && (key === "" || below(key).length > 0)

  const stat = Effect.fnUntraced(function* (path: string) {
    const { real, key } = yield* locate(path)
    if (isFolder(key)) return { path: real, kind: "folder", size: 0 } satisfies FileInfo
    return { path: real, kind: "file", size: (files.get(key) ?? (yield* missing(path))).length } satisfies FileInfo
  })

  const locateFile = Effect.fnUntraced(function* (path: string) {
    const place = yield* locate(path)
    if (isFolder(place.key)) return yield* wrongKind(path, "folder", "file")
    return place
  })

  const read = Effect.fnUntraced(function* (path: string, { maxBytes } = { maxBytes: maxFileBytes }) {
    const bytes = files.get((yield* locateFile(path)).key) ?? (yield* missing(path))
    return bytes.length > maxBytes ? yield* tooLarge(path, maxBytes) : Buffer.from(bytes)
  })

  const update: Workspace["Type"]["update"] = Effect.fnUntraced(function* (path, change) {
    const { key } = yield* locateFile(path)
    if ([...files.keys()].some((file) => key.startsWith(`${file}/`))) return yield* belowFile(path)
    const changing = Effect.suspend(() => change(files.get(key)))
    return yield* queued(
      key,
      Effect.tap(changing, ({ bytes }) => void files.set(key, Buffer.from(bytes))),
    )
  })

  const workspace = Workspace.of({
    resolve: (path) => Effect.map(locate(path), ({ real }) => real),
    stat,
    read,
    stream: (path) => Effect.map(read(path, { maxBytes: Infinity }), Stream.succeed),
    write: (path, content) =>
      Effect.andThen(
        update(path, () => Effect.succeed({ bytes: Buffer.from(content) })),
        stat(path),
      ),
    update,
    list: Effect.fnUntraced(function* (path, range) {
      if ((yield* stat(path)).kind === "file") return yield* wrongKind(path, "file", "folder")
      const entries = new Map<string, FolderEntry>()
      for (const { path: inner, bytes } of below((yield* locate(path)).key)) {
        const [name = inner] = inner.split("/")
        entries.set(name, name === inner ? { name, kind: "file", size: bytes.length } : { name, kind: "folder" })
      }
      return listingOf([...entries.values()], range)
    }),
    remove: (path) => Effect.flatMap(locateFile(path), ({ key }) => (files.delete(key) ? Effect.void : missing(path))),
  })

  return {
    workspace,
    filesBelow: (folder: string) => Effect.map(Effect.orDie(locate(folder)), ({ key }) => below(key)),
    /** What the workspace holds now, as UTF-8. */
    contents: (): Record<string, string> =>
      Object.fromEntries([...files].map(([path, bytes]) => [path, String(bytes)])),
  }
}

export const mockWorkspace = (seed: FileSeed = {}) => {
  const { workspace, contents } = inMemory(seed)
  return { ...mock(Workspace, workspace), contents }
}
