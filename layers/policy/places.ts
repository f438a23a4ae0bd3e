import { homedir } from "node:os"
import { isAbsolute, join, sep } from "node:path"
import { type Caller, chatOf } from "../../services/Caller.ts"
import type { ProtectedPaths } from "../../services/Policy.ts"
import { expandHome, isWithin, realPath } from "../paths.ts"
import { entryAt } from "../peek.ts"
import type { Rules } from "./rules.ts"

const credentials = `
  .ssh .aws .gnupg .kube .azure .config/gh .config/gcloud .docker/config.json .netrc .git-credentials .pgpass
  .password-store .local/share/keyrings Library/Keychains .chela .pypirc .vault-token
  .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json`
  .trim()
  .split(/\s+/)

/** Where one caller stands, as real paths. They are resolved for each call, since links can change. */
export interface Places {
  readonly cwd: string | undefined
  readonly sessionFolder: string | undefined
  readonly roots: Rules["roots"]
  readonly closed: ReadonlyArray<string>
  readonly open: ReadonlyArray<string>
  readonly readOnly: ReadonlyArray<string>
}

/** The real path that a spelling leads to. Nothing is normalised first, because `link/..` is not `.`. */
export const locate = (path: string, from: string | undefined): string | undefined => {
  if (path.includes("\0")) return undefined
  const expanded = expandHome(path)
  if (isAbsolute(expanded)) return realPath(expanded)
  return from === undefined ? undefined : realPath(from + sep + path)
}

/** Any id gives one plain name, and no two give the same, also where names ignore case. */
export const folderName = (id: string) =>
  id.replaceAll(/[^a-z0-9_-]/g, (char) => `%${char.charCodeAt(0).toString(16)}%`)

const longestName = 255

/** A move holds only for the workspace and audience that made it. */
const directoryNote = ({ audience, workspace }: Caller) => `policy.directory ${audience} ${workspace}`

export const moveTo = (caller: Caller, real: string): void => caller.notes?.set(directoryNote(caller), real)

export const movedTo = (caller: Caller): string | undefined => {
  const noted = caller.notes?.get(directoryNote(caller))
  return typeof noted === "string" && realPath(noted) === noted && entryAt(noted) ? noted : undefined
}

export const makePlaces = (home: string | undefined) => {
  const realHome = home === undefined ? undefined : realPath(home)
  const secrets = [
    ...credentials.flatMap((name) => realPath(join(homedir(), name)) ?? []),
    ...(realHome ? [realHome] : []),
  ]

  return (caller: Caller, rules: Rules): Places => {
    const workspace = caller.workspace === undefined ? undefined : realPath(caller.workspace)
    const located = (paths: ReadonlyArray<string>) => paths.flatMap((path) => locate(path, workspace) ?? [])
    const inHome = (...names: Array<string>) => (realHome && workspace ? [join(realHome, ...names)] : [])

    const name = folderName(chatOf(caller))
    const session = name.length > longestName ? [] : inHome("sessions", name)
    const skills = rules.audience === "personal" ? inHome("skills") : []
    const ownWorkspace = workspace && inHome("workspaces").some((all) => isWithin(all, workspace)) ? [workspace] : []
    const moved = movedTo(caller)
    // Moving there took the right to write there.
    const approved = moved !== undefined && rules.elsewhere !== "deny" ? [moved] : []
    const own = workspace === undefined ? [] : [workspace, ...approved, ...session]
    return {
      cwd: workspace && (moved ?? workspace),
      sessionFolder: session[0],
      roots: {
        read: [...own, ...skills, ...located(rules.roots.read)],
        write: [...own, ...located(rules.roots.write)],
        attach: [...own, ...located(rules.roots.attach)],
      },
      closed: [...new Set([...secrets, ...located(rules.closed)])],
      open: [...session, ...skills, ...ownWorkspace],
      readOnly: skills,
    }
  }
}

/** A process holds the keys that it was started with. */
export const isProcessMemory = (real: string): boolean => /^\/proc\/\d+\/(task\/\d+\/)?(environ|mem)$/.test(real)

/** Case is ignored, as some file systems do. An exception opens only the closed folders that hold it. */
export const isClosed = ({ closed, open }: Pick<ProtectedPaths, "closed" | "open">, real: string): boolean =>
  isProcessMemory(real) ||
  closed.some(
    (each) =>
      isWithin(each.toLowerCase(), real.toLowerCase()) &&
      !open.some((exception) => exception !== each && isWithin(each, exception) && isWithin(exception, real)),
  )
