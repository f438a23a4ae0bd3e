import { readlinkSync, realpathSync } from "node:fs"
import { basename, dirname, isAbsolute, join, sep } from "node:path"

const maxLinks = 40

export const isWithin = (root: string, path: string): boolean =>
  path === root || path.startsWith(root.endsWith(sep) ? root : root + sep)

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
