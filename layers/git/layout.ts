import { readdirSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { expandHome, isWithin, realPath } from "../paths.ts"
import { entryAt, textAt } from "../peek.ts"

/** Where a repository keeps what, found without running git or trusting its config. */
export interface Layout {
  readonly top: string
  readonly gitDir: string
  /** Differs from `gitDir` in a linked worktree. */
  readonly commonDir: string
  /** Whether the metadata is known to belong to `top`. Anyone can write a `.git` file that points anywhere. */
  readonly ownsMetadata: boolean
}

const metadata = [
  "HEAD config config.worktree index objects refs packed-refs logs shallow commondir gitdir worktrees",
  "info info/grafts objects/info objects/info/alternates",
].flatMap((names) => names.split(" "))

/** The path that one of git's one-line pointer files names. */
export const pointedTo = (file: string): string | undefined => {
  const target = textAt(file).replace(/^gitdir: |[\r\n]+$/g, "")
  return target === "" ? undefined : resolve(dirname(file), target)
}

export const linkAmongMetadata = (gitDir: string): string | undefined =>
  [gitDir, ...metadata.map((name) => join(gitDir, name))].find((path) => entryAt(path)?.isSymbolicLink())

const nearestTop = (folder: string): string | undefined => {
  if (entryAt(join(folder, ".git"))) return folder
  return dirname(folder) === folder ? undefined : nearestTop(dirname(folder))
}

/** The repository around a real path. A `link` is metadata that is a symbolic link, which is never followed. */
export const findLayout = (folder: string): Layout | { readonly link: string } | undefined => {
  const top = nearestTop(folder)
  if (top === undefined) return undefined
  const marker = join(top, ".git")
  const named = pointedTo(marker) ?? marker
  const namedCommon = pointedTo(join(named, "commondir")) ?? named
  const link = linkAmongMetadata(named) ?? linkAmongMetadata(namedCommon)
  if (link !== undefined) return { link }

  const gitDir = realPath(named) ?? named
  const commonDir = realPath(namedCommon) ?? namedCommon
  const isLinkedWorktree = () =>
    join(commonDir, "worktrees", basename(gitDir)) === gitDir &&
    realPath(pointedTo(join(gitDir, "gitdir")) ?? gitDir) === marker
  const isSubmodule = () => {
    const outer = top === dirname(top) ? undefined : findLayout(dirname(top))
    return !!outer && "top" in outer && outer.ownsMetadata && isWithin(join(outer.gitDir, "modules"), gitDir)
  }
  const ownsMetadata = gitDir === commonDir ? isWithin(top, gitDir) || isSubmodule() : isLinkedWorktree()
  return { top, gitDir, commonDir, ownsMetadata }
}

/** The folder that the repository's own config names for its hooks, if any. */
export const hooksPathOf = ({ top, commonDir }: Layout): string | undefined => {
  const named = [...textAt(join(commonDir, "config")).matchAll(/^\s*hookspath\s*=\s*"?(.+?)"?\s*$/gim)].at(-1)?.[1]
  const folder = named && realPath(resolve(top, expandHome(named)))
  // Hooks beside the project's own files cannot be told from them.
  return folder && !isWithin(folder, top) ? folder : undefined
}

/** Whether a write to the repository around this path could start a program. */
export const runsHooks = (path: string): boolean => {
  const layout = findLayout(path)
  if (!layout || !("top" in layout)) return false
  const hooks = join(layout.commonDir, "hooks")
  return (
    /hookspath|\[\s*(filter|hook|include)/i.test(textAt(join(layout.commonDir, "config"))) ||
    (entryAt(hooks)?.isDirectory() === true && readdirSync(hooks).some((name) => !name.endsWith(".sample")))
  )
}
