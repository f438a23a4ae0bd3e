import { dirname } from "node:path"
import type { Profile } from "../../services/Sandbox.ts"
import { isWithin, realPath, withAncestors } from "../paths.ts"
import { entryAt } from "../peek.ts"
import { isClosed as isProtected } from "../policy/places.ts"
import { gitGuards } from "./gitGuards.ts"

/** What every backend enforces, each in its own way. */
export interface Plan {
  readonly roots: ReadonlyArray<string>
  /** Outer before inner, so the last that covers a path decides. None of these can be renamed or removed. */
  readonly mounts: ReadonlyArray<{ readonly path: string; readonly isWritable: boolean }>
  /** These beat every mount but those that lie within them. */
  readonly closed: ReadonlyArray<{ readonly path: string; readonly isFolder: boolean }>
  readonly watched: ReadonlyArray<string>
}

const real = (paths: ReadonlyArray<string>) => [...new Set(paths.flatMap((path) => realPath(path) ?? []))]
const exists = (path: string) => entryAt(path) !== undefined
const ancestors = (path: string) => withAncestors(path).slice(1)

/** `scratch` is writable too, but is not searched for repositories. */
export const makePlan = (profile: Profile, scratch: ReadonlyArray<string>, cwd: string): Plan => {
  const isClosed = (path: string) => isProtected(profile, path)
  const roots = profile.writable.filter((path) => exists(path) && !isClosed(path))
  const git = gitGuards(roots, cwd)
  const writable = real([...roots, ...git.writable, ...scratch]).filter((path) => exists(path) && !isClosed(path))
  const mounts = new Map(writable.map((path) => [path, true]))
  const isWritable = (path: string) => mounts.get(withAncestors(path).find((each) => mounts.has(each)) ?? "")

  const readOnly = real([...profile.readOnly, ...git.readOnly]).filter((path) => !isClosed(path))
  const closed = profile.closed.filter((path) => !isClosed(dirname(path)))
  const watched = [...git.watched, ...git.readOnly.filter((path) => entryAt(path)?.isSymbolicLink())]
  for (const path of readOnly) if (isWritable(path) && exists(path)) mounts.set(path, false)

  for (const path of profile.open) if (exists(path) && !isClosed(path) && !mounts.has(path)) mounts.set(path, false)

  // Nothing can be mounted on what is absent. Its folder is made read-only instead, unless work goes on there.
  for (const path of [...readOnly, ...closed]) {
    if (!isWritable(path) || exists(path)) continue
    const folder = ancestors(path).find(exists) ?? "/"
    if (writable.includes(folder) || git.writable.some((each) => isWithin(each, folder))) watched.push(path)
    else mounts.set(folder, false)
  }

  // Otherwise a guarded path's folder could be moved away, and another put in its place.
  for (const path of [...mounts.keys(), ...closed.filter(exists)]) {
    for (const folder of ancestors(path)) if (isWritable(folder) && !isClosed(folder)) mounts.set(folder, true)
  }

  return {
    roots,
    mounts: [...mounts]
      .filter(([path]) => !isClosed(path))
      .map(([path, isWritable]) => ({ path, isWritable }))
      .sort((a, b) => a.path.length - b.path.length),
    closed: closed.filter(exists).map((path) => ({ path, isFolder: entryAt(path)?.isDirectory() === true })),
    watched: watched.filter((path) => isWritable(path)),
  }
}

/** Mounts and closed paths together, outer before inner, for a backend where the last that applies decides. */
export const inOrder = ({ mounts, closed }: Plan) =>
  [...mounts, ...closed].toSorted((a, b) => a.path.length - b.path.length)
