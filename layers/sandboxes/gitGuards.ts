import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { findLayout, hooksPathOf, type Layout } from "../git/layout.ts"
import { entryAt, foldersIn, textAt } from "../peek.ts"

const layoutsAround = (folders: ReadonlyArray<string>) =>
  folders.map(findLayout).filter((found): found is Layout => found !== undefined && "top" in found)

/** A submodule's name can hold slashes, so its metadata lies at any depth. */
const submodulesIn = (folder: string): ReadonlyArray<string> =>
  foldersIn(folder)
    .filter((each) => entryAt(each)?.isDirectory())
    .flatMap((each) =>
      entryAt(join(each, "HEAD")) ? [each, ...submodulesIn(join(each, "modules"))] : submodulesIn(each),
    )

/** A folder can be made read-only only if it is there. */
const hooksOf = (gitDir: string) => {
  const hooks = join(gitDir, "hooks")
  try {
    if (!entryAt(hooks)) mkdirSync(hooks)
  } catch {
    // A confined program cannot make it either.
  }
  return hooks
}

/** What lets a program commit in these writable roots, and what keeps it from making git run code later. */
export const gitGuards = (roots: ReadonlyArray<string>, cwd: string) => {
  const own = layoutsAround(roots)
  const children = roots.flatMap(foldersIn).filter((folder) => entryAt(join(folder, ".git")))
  const all = [...own, ...layoutsAround([cwd, ...children])]
  const gitDirs = [...new Set(all.map(({ commonDir }) => commonDir))]
    .filter((gitDir) => entryAt(join(gitDir, "HEAD")))
    .flatMap((gitDir) => [gitDir, ...submodulesIn(join(gitDir, "modules"))])

  const redirectsOf = (gitDir: string) => {
    const names = ["commondir", ...(/worktreeConfig/i.test(textAt(join(gitDir, "config"))) ? ["config.worktree"] : [])]
    return [gitDir, ...foldersIn(join(gitDir, "worktrees"))].flatMap((each) => names.map((name) => join(each, name)))
  }
  const markerOf = ({ top }: Layout) => (entryAt(join(top, ".git"))?.isFile() ? join(top, ".git") : [])
  // Husky names `.husky/_`, whose scripts start those in the folder above.
  const hooksInTree = (layout: Layout) =>
    [hooksPathOf(layout) ?? [], [join(layout.top, ".husky")].filter(entryAt)].flat()
  return {
    writable: own.flatMap(({ commonDir, ownsMetadata }) => (ownsMetadata ? commonDir : [])),
    readOnly: [
      ...gitDirs.flatMap((gitDir) => [hooksOf(gitDir), join(gitDir, "config")]),
      ...own.flatMap(markerOf),
      ...all.flatMap(hooksInTree),
    ],
    // These are absent, or must stay removable for `git worktree remove`.
    watched: [...gitDirs.flatMap(redirectsOf), ...all.flatMap(markerOf)],
  }
}
