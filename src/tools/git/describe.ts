import type { Branch, Change, Commit, Status, Worktree } from "../../../services/Git.ts"
import { onOneLine } from "../kit/names.ts"

const change = ({ status, path, from }: Change) => `${status} ${from ? `${onOneLine(from)} -> ` : ""}${onOneLine(path)}`

const group = (title: string, lines: ReadonlyArray<string>) =>
  lines.length > 0 ? [`${title}:\n  ${lines.join("\n  ")}`] : []

export const describeStatus = ({ branch, upstream, staged, unstaged, untracked, conflicted }: Status): string => {
  const head = branch === undefined ? "HEAD is detached" : `On ${branch}`
  const distance = upstream ? `, ${upstream.ahead} ahead of ${upstream.name} and ${upstream.behind} behind` : ""
  const groups = [
    ...group("Conflicted", conflicted.map(onOneLine)),
    ...group("Staged", staged.map(change)),
    ...group("Not staged", unstaged.map(change)),
    ...group("Untracked", untracked.map(onOneLine)),
  ]
  return `${head}${distance}.\n${groups.join("\n") || "No changes."}`
}

export const describeCommit = ({ hash, date, author, subject }: Commit): string =>
  `${hash.slice(0, 12)} ${date.slice(0, 10)} ${author}: ${subject}`

export const describeBranch = ({ name, current }: Branch): string => `${current ? "*" : " "} ${name}`

export const describeWorktree = ({ path, branch }: Worktree): string => `${onOneLine(path)} [${branch ?? "detached"}]`
