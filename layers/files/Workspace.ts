import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { lstatSync, type Stats } from "node:fs"
import { readdir, unlink } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { type PathClaim, Policy } from "../../services/Policy.ts"
import { FileError, type FolderEntry, maxFileBytes, Workspace } from "../../services/Workspace.ts"
import { Undo } from "../undo/Undo.ts"
import { attempt, chunksOf, existing, fileStatsOf, kindOf, type Place, readWhole, statsOf, versionOf } from "./disk.ts"
import { explain, wrongKind } from "./failures.ts"
import { listingOf } from "./listing.ts"
import { onePerFile } from "./queue.ts"
import { assertWritable, save } from "./save.ts"

const withSize = (folder: string, entry: FolderEntry): FolderEntry =>
  entry.kind === "file"
    ? { ...entry, size: lstatSync(join(folder, entry.name), { throwIfNoEntry: false })?.size }
    : entry

const make = Effect.gen(function* () {
  const policy = yield* Policy
  const undo = Option.getOrUndefined(yield* Effect.serviceOption(Undo))

  /** Keeps what is about to be replaced. A change that could not be taken back is not made. */
  const keep = Effect.fnUntraced(function* (
    place: Place,
    old: Stats | undefined,
    after?: Uint8Array,
    read?: Uint8Array,
  ) {
    if (old) yield* attempt(place, async () => assertWritable(place, old))
    if (!undo) return
    const bytes = read ?? (old && old.size <= maxFileBytes ? yield* readWhole(place, old, maxFileBytes) : undefined)
    yield* Effect.mapError(
      undo.keep({ path: place.real, before: old && { bytes, mode: old.mode }, after }),
      ({ message }) => new FileError({ reason: "io", message: `${place.path} was not changed. ${message}` }),
    )
  })

  const locate = (path: string, access: PathClaim["access"]) =>
    Effect.map(policy.enforcePath({ path, access }), (real): Place => ({ real, path }))

  const locateFile = Effect.fnUntraced(function* (path: string) {
    const place = yield* locate(path, "read")
    return { place, stats: yield* existing(place, yield* fileStatsOf(place)) }
  })

  const changing = <A, E>(path: string, change: (place: Place, old: Stats | undefined) => Effect.Effect<A, E>) =>
    Effect.flatMap(locate(path, "write"), (place) =>
      onePerFile(
        place.real,
        Effect.flatMap(fileStatsOf(place), (old) => change(place, old)),
      ),
    )

  const stat = Effect.fnUntraced(function* (path: string) {
    const place = yield* locate(path, "read")
    const stats = yield* existing(place, yield* statsOf(place))
    return { path: place.real, kind: kindOf(stats), size: stats.size, version: versionOf(stats) }
  })

  /** The link itself, where the policy would give its target. */
  const linkAt = Effect.fnUntraced(function* (path: string) {
    const link = { path, real: join((yield* locate(dirname(path), "write")).real, basename(path)) }
    return (yield* statsOf(link))?.isSymbolicLink() ? link : undefined
  })

  return Workspace.of({
    resolve: (path, access) => policy.enforcePath({ path, access }),
    stat,
    read: (path, options) =>
      Effect.flatMap(locateFile(path), ({ place, stats }) =>
        readWhole(place, stats, options?.maxBytes ?? maxFileBytes),
      ),
    stream: (path) =>
      Effect.map(locateFile(path), ({ place }) =>
        Stream.suspend(() => Stream.fromAsyncIterable(chunksOf(place), (error) => explain(path, error))),
      ),
    write: (path, content) =>
      changing(path, (place, old) => {
        const bytes = typeof content === "string" ? Buffer.from(content) : content
        const info = { path: place.real, kind: "file", size: bytes.length } as const
        return keep(place, old, bytes).pipe(Effect.andThen(save(place, bytes, old)), Effect.as(info))
      }),
    update: (path, change) =>
      changing(
        path,
        Effect.fnUntraced(function* (place, old) {
          const current = old && (yield* readWhole(place, old, maxFileBytes))
          const next = yield* change(current)
          yield* keep(place, old, next.bytes, current)
          yield* save(place, next.bytes, old)
          return next
        }),
      ),
    list: Effect.fnUntraced(function* (path, range) {
      const { path: real, kind } = yield* stat(path)
      if (kind !== "folder") return yield* wrongKind(path, kind, "folder")
      const { closed } = yield* policy.protectedPaths()
      const hidden = new Set(closed.filter((each) => dirname(each) === real).map((each) => basename(each)))
      return yield* attempt({ real, path }, async () => {
        const all = (await readdir(real, { withFileTypes: true }))
          .filter(({ name }) => !hidden.has(name))
          .map((entry): FolderEntry => ({ name: entry.name, kind: entry.isSymbolicLink() ? "link" : kindOf(entry) }))
        const { entries, total } = listingOf(all, range)
        return { entries: entries.map((entry) => withSize(real, entry)), total }
      })
    }),
    remove: Effect.fnUntraced(function* (path) {
      const link = yield* Effect.catchTag(linkAt(path), "Refused", () => Effect.succeed(undefined))
      if (link)
        return yield* Effect.andThen(
          locate(path, "write"),
          attempt(link, () => unlink(link.real)),
        )
      yield* changing(path, (place, old) =>
        Effect.flatMap(existing(place, old), (stats) =>
          Effect.andThen(
            keep(place, stats),
            attempt(place, () => unlink(place.real)),
          ),
        ),
      )
    }),
  })
})

export const layer: Layer.Layer<Workspace, never, Policy> = Layer.effect(Workspace, make)
