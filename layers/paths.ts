import { readlinkSync, realpathSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, isAbsolute, join, sep } from "node:path"

const maxLinks = 40

export const withSeparator = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep)

export const isWithin = (root: string, path: string): boolean => path === root || path.startsWith(withSeparator(root))

/** The path itself, then each folder above it. */
export const withAncestors = (path: string): ReadonlyArray<string> =>
  dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))]

/** With a leading `~` as the user's home. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir)

const linkTarget = (path: string) => {
  try {
    return readlinkSync(path)
  } catch {
    return undefined
  }
}

/**
 * Where an absolute path leads once every link is followed, also when it does not exist yet or ends in a dangling link.
 * The path must not have been normalised: `link/..` is the parent of the link's target.
 */
export const realPath = (path: string, linksLeft = maxLinks): string | undefined => {
  try {
    return realpathSync.native(path)
  } catch {
    const parent = dirname(path) === path ? undefined : realPath(dirname(path), linksLeft)
    if (parent === undefined || linksLeft === 0) return undefined
    const joined = join(parent, basename(path))
    const target = linkTarget(joined)
    if (target === undefined) return joined
    return realPath(isAbsolute(target) ? target : parent + sep + target, linksLeft - 1)
  }
}
