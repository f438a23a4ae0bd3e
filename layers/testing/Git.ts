import { createTwoFilesPatch } from "diff"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { type Commit, Git, GitError, type GitPaths, type Worktree } from "../../services/Git.ts"
import { mock } from "./mock.ts"

type Tree = ReadonlyMap<string, string>
type History = ReadonlyArray<Commit & { readonly tree: Tree }>

const selects = (paths: GitPaths | undefined) => (path: string) =>
  [paths ?? "."].flat().some((name) => name === "." || name === path || path.startsWith(`${name}/`))

const changes = (from: Tree, to: Tree, paths?: GitPaths) =>
  [...new Set([...from.keys(), ...to.keys()])]
    .filter((path) => from.get(path) !== to.get(path) && selects(paths)(path))
    .toSorted()
    .map((path) => ({ path, status: !from.has(path) ? "A" : to.has(path) ? "M" : "D" }))

const copy = (paths: ReadonlyArray<{ readonly path: string }>, from: Tree, to: Map<string, string>) => {
  for (const { path } of paths) {
    const text = from.get(path)
    if (text === undefined) to.delete(path)
    else to.set(path, text)
  }
  return to
}

const attempt = <A>(change: () => A | GitError) =>
  Effect.suspend(() => {
    const result = change()
    return result instanceof GitError ? Effect.fail(result) : Effect.succeed(result)
  })

/** One repository in memory, with `committed` as the first commit of `main`. Edit its `files` as you would the disk. */
export const mockGit = (committed: Readonly<Record<string, string>> = {}, top = "/workspace") => {
  const files = new Map(Object.entries(committed))
  const index = new Map(files)
  const histories = new Map<string, History>()
  const stashes: Array<{ message: string; changed: ReadonlyArray<{ path: string }>; tree: Tree }> = []
  const linked = new Map<string, Worktree>()
  let branch = "main"
  let count = 0

  const history = (name = branch) => histories.get(name) ?? []
  const head = (name?: string): Tree => history(name)[0]?.tree ?? new Map()
  const unstaged = (paths?: GitPaths) => changes(index, files, paths).filter(({ status }) => status !== "A")
  const no = (message: string) => new GitError({ message })
  const record = (message: string, tree: Tree) => {
    const [subject = ""] = message.split("\n")
    const by = { author: "Test", email: "test@example.com", date: "1970-01-01T00:00:00+00:00" }
    histories.set(branch, [{ hash: String(++count).padEnd(40, "f"), ...by, subject, tree }, ...history()])
    return `[${branch}] ${subject}`
  }
  if (files.size > 0) record("First", new Map(files))

  const git = mock(Git, {
    status: ({ paths }) =>
      Effect.sync(() => ({
        branch,
        staged: changes(head(), index, paths),
        unstaged: unstaged(paths),
        untracked: changes(index, files, paths).flatMap(({ path, status }) => (status === "A" ? path : [])),
        conflicted: [],
      })),
    diff: ({ paths, cached, revision }) =>
      Effect.sync(() => {
        const [from, to] = [cached || revision ? head(revision) : index, cached ? index : files]
        return changes(from, to, paths)
          .filter(({ path }) => from.has(path) || index.has(path))
          .map(({ path }) => createTwoFilesPatch(`a/${path}`, `b/${path}`, from.get(path) ?? "", to.get(path) ?? ""))
          .join("")
      }),
    log: ({ limit, revision, paths }) =>
      Effect.sync(() =>
        history(revision)
          .filter(({ tree }, at, all) => changes(all[at + 1]?.tree ?? new Map(), tree, paths).length > 0)
          .slice(0, limit)
          .map((commit) => Struct.omit(commit, "tree")),
      ),
    branches: () =>
      Effect.sync(() => [...histories.keys()].toSorted().map((name) => ({ name, current: name === branch }))),
    stashes: () => Effect.sync(() => stashes.map(({ message }) => `On ${branch}: ${message}`)),
    worktrees: () => Effect.sync(() => ({ listed: [{ path: top, branch }, ...linked.values()], omitted: 0 })),
    add: ({ paths }) =>
      attempt(() => {
        if (![...files.keys(), ...index.keys()].some(selects(paths))) return no("The paths did not match any files.")
        copy(changes(index, files, paths), files, index)
        return "Staged."
      }),
    commit: ({ message, paths }) =>
      attempt(() => {
        if (paths) copy(changes(index, files, paths), files, index)
        const changed = changes(head(), index, paths)
        return changed.length > 0 ? record(message, copy(changed, index, new Map(head()))) : no("nothing to commit")
      }),
    checkout: ({ branch: name, create = false }) =>
      attempt(() => {
        if (histories.has(name) === create) return no(create ? `${name} already exists` : `invalid reference: ${name}`)
        if (create) histories.set(name, history())
        const moved = changes(head(), head(name))
        if (moved.some(({ path }) => files.get(path) !== head().get(path))) return no("Changes would be overwritten.")
        for (const tree of [index, files]) copy(moved, head(name), tree)
        branch = name
        return `Switched to ${name}`
      }),
    stash: ({ message = "WIP", paths, includeUntracked, keepIndex }) =>
      attempt(() => {
        const changed = changes(head(), files, paths).filter(({ path }) => includeUntracked || index.has(path))
        if (changed.length === 0) return no("Nothing was stashed.")
        stashes.unshift({ message, changed, tree: new Map(files) })
        copy(changed, keepIndex ? index : copy(changed, head(), index), files)
        return `Saved ${message}`
      }),
    unstash: ({ action, index: at }) =>
      attempt(() => {
        const [stash] = stashes.splice(at, 1)
        if (stash && action === "pop") copy(stash.changed, stash.tree, files)
        return stash ? `Dropped stash@{${at}}` : no(`stash@{${at}} is not a valid reference`)
      }),
    addWorktree: ({ target, branch: name = target, create }) =>
      attempt(() => {
        if (linked.has(target)) return no(`${target} already exists`)
        if (create || !histories.has(name)) histories.set(name, history())
        linked.set(target, { path: target.startsWith("/") ? target : `${top}/${target}`, branch: name })
        return `Added ${target}.`
      }),
    removeWorktree: ({ target }) =>
      attempt(() =>
        linked.delete(target) ? `Removed ${target}.` : no(`${target} is not a worktree of this repository.`),
      ),
    pruneWorktrees: () => Effect.succeed("Nothing to prune."),
  })
  return { ...git, files }
}
