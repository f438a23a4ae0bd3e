import type { Change, Status } from "../../services/Git.ts"

/** How many fields come before the path, by the kind of entry. */
const fieldsBefore: Readonly<Record<string, number>> = { "1": 8, "2": 9, u: 10, "?": 1, "#": 2 }

/** Reads `git status --porcelain=v2 --branch -z`. */
export const parseStatus = (text: string, shown: (path: string) => string): Status => {
  const headers = new Map<string, string>()
  const staged: Array<Change> = []
  const unstaged: Array<Change> = []
  const untracked: Array<string> = []
  const conflicted: Array<string> = []

  const entries = text.split("\0").values()
  for (const entry of entries) {
    const fields = entry.split(" ")
    const [kind = "", letters = ""] = fields
    const rest = fields.slice(fieldsBefore[kind]).join(" ")
    if (kind === "#") headers.set(letters, rest)
    else if (kind === "?") untracked.push(shown(rest))
    else if (kind === "u") conflicted.push(shown(rest))
    else if (kind !== "") {
      const from = kind === "2" ? shown(entries.next().value ?? "") : ""
      for (const [side, changes] of [staged, unstaged].entries()) {
        const status = letters.charAt(side)
        if (status !== ".") changes.push({ path: shown(rest), status, ...("RC".includes(status) && { from }) })
      }
    }
  }

  const head = headers.get("branch.head")
  const name = headers.get("branch.upstream")
  const [ahead, behind] = (headers.get("branch.ab") ?? "").split(" ").map((count) => Math.abs(Number(count)))
  const upstream = name && ahead !== undefined && behind !== undefined ? { name, ahead, behind } : undefined
  return { branch: head === "(detached)" ? undefined : head, upstream, staged, unstaged, untracked, conflicted }
}
