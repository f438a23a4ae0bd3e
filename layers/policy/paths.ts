import { homedir } from "node:os"
import { dirname } from "node:path"
import type { PathClaim } from "../../services/Policy.ts"
import { findLayout, hooksPathOf } from "../git/layout.ts"
import { isWithin, withAncestors } from "../paths.ts"
import { entryAt } from "../peek.ts"
import { ask, deny, type Finding } from "./finding.ts"
import { isClosed, type Places } from "./places.ts"
import type { Rules } from "./rules.ts"

/** Files that git, a shell, an editor, the system or another agent will run without asking. */
const startsByItself = new RegExp(
  [
    String.raw`/\.(git|husky|githooks)(/|$)`,
    String.raw`/\.(gitconfig|bashrc|bash_(profile|login|logout|aliases)|profile|zsh(rc|env)|z(profile|login|logout))$`,
    String.raw`/\.(envrc|mcp\.json|pre-commit-config\.yaml|vscode/(tasks|settings)\.json|claude/settings[\w.]*)$`,
    String.raw`/(\.config/(git|fish|systemd|autostart|environment\.d)|Library/LaunchAgents)(/|$)`,
  ].join("|"),
  "i",
)

export const runsLater = (real: string): boolean => {
  if (startsByItself.test(real)) return true
  const layout = findLayout(dirname(real))
  const hooks = layout && "top" in layout ? hooksPathOf(layout) : undefined
  return hooks !== undefined && isWithin(hooks, real)
}

/** "Always" covers a file's folder, unless that would be the user's whole home or more. */
const grantable = (real: string) => {
  const folder = entryAt(real)?.isDirectory() ? real : dirname(real)
  return isWithin(folder, homedir()) ? real : folder
}

const verbs = { read: "reads", write: "writes", attach: "sends" }

export const judgePath = (
  real: string,
  access: PathClaim["access"],
  places: Places,
  rules: Rules,
): Finding | undefined => {
  const isUnder = (roots: ReadonlyArray<string>) => roots.some((root) => isWithin(root, real))
  if (isClosed(places, real)) return deny(`${real} is protected: no tool may touch it.`)
  if (access === "write") {
    if (isUnder(places.readOnly)) return deny(`${real} is read-only.`)
    if (rules.level === "readonly") return deny("This agent is read-only.")
  }
  const isInside = isUnder(places.roots[access]) || (rules.elsewhere === "allow" && places.cwd !== undefined)
  if (!isInside && (rules.elsewhere !== "ask" || places.cwd === undefined)) {
    return deny(`${real} is outside the workspace and the folders that may be used here.`)
  }
  if (access === "write" && runsLater(real)) {
    const reason = `It writes ${real}, which can run code later without a prompt.`
    return rules.audience === "personal" ? ask(reason) : deny(reason)
  }
  if (isInside) return undefined
  const reason = `It ${verbs[access]} ${real}, outside the workspace.`
  return access === "attach"
    ? ask(reason)
    : ask(reason, { kind: access, subject: grantable(real), coveredBy: withAncestors(real) })
}
