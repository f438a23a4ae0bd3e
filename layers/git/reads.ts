import * as Effect from "effect/Effect"
import { relative } from "node:path"
import type { Git } from "../../services/Git.ts"
import type { Policy } from "../../services/Policy.ts"
import type { Commands } from "./commands.ts"
import { openRepository, pathspecs, revisionOf } from "./repository.ts"
import { parseStatus } from "./status.ts"

/** A submodule's commit is compared, but its files and its own config are never looked at. */
const gitlinksOnly = "--ignore-submodules=dirty"
export const plainDiff =
  "--no-ext-diff --no-textconv --no-color --submodule=short --src-prefix=a/ --dst-prefix=b/".split(" ")
export const plainLog = "--no-show-signature --no-mailmap --no-notes --no-patch --no-color --encoding=UTF-8 -z".split(
  " ",
)

const records = (text: string, end: string) => text.split(end).slice(0, -1)

export const reads = (
  policy: Policy["Type"],
  { reader }: Commands,
): Pick<Git["Type"], "status" | "diff" | "log" | "branches" | "stashes"> => ({
  status: Effect.fnUntraced(function* (request) {
    const repository = yield* openRepository(policy, request, "read")
    const specs = yield* pathspecs(repository, request.paths)
    const git = yield* reader(repository)
    const options = ["--porcelain=v2", "--branch", "-z", "--untracked-files=normal", gitlinksOnly]
    const { top, folder } = repository
    const shown = (path: string) =>
      top === folder ? path : (relative(folder, `${top}/${path}`) || ".") + (path.endsWith("/") ? "/" : "")
    return parseStatus(yield* git(["status", ...options, "--", ...specs]), shown)
  }),

  diff: Effect.fnUntraced(function* (request) {
    const repository = yield* openRepository(policy, request, "read")
    const { top, reach } = repository
    const specs = yield* pathspecs(repository, request.paths)
    const revision = request.revision === undefined ? [] : [yield* revisionOf(request.revision)]
    const git = yield* reader(repository)
    const options = [
      reach === top ? "--no-relative" : `--relative=${relative(top, reach)}/`,
      ...(request.cached ? ["--cached"] : []),
    ]
    return yield* git(["diff", ...plainDiff, gitlinksOnly, ...options, ...revision, "--", ...specs])
  }),

  log: Effect.fnUntraced(function* (request) {
    const repository = yield* openRepository(policy, request, "read")
    // No file's content is shown, and any pathspec would hide merges.
    const specs = yield* pathspecs({ ...repository, exclusions: [] }, request.paths)
    // A branch with no commit yet has an empty history.
    const from = request.revision === undefined ? ["--ignore-missing", "HEAD"] : [yield* revisionOf(request.revision)]
    const git = yield* reader(repository, { hasFilters: false })
    const format = "--format=%H%n%an%n%ae%n%aI%n%s"
    const text = yield* git(["log", ...plainLog, format, `--max-count=${request.limit}`, ...from, "--", ...specs])
    return records(text, "\0").map((record) => {
      const [hash = "", author = "", email = "", date = "", subject = ""] = record.split("\n")
      return { hash, author, email, date, subject }
    })
  }),

  branches: Effect.fnUntraced(function* (request) {
    const git = yield* reader(yield* openRepository(policy, request, "read"), { hasFilters: false })
    const text = yield* git(["for-each-ref", "--format=%(HEAD)%(refname:lstrip=2)", "refs/heads"])
    return records(text, "\n").map((line) => ({ name: line.slice(1), current: line.startsWith("*") }))
  }),

  stashes: Effect.fnUntraced(function* (request) {
    const git = yield* reader(yield* openRepository(policy, request, "read"), { hasFilters: false })
    return records(yield* git(["stash", "list", ...plainLog, "--format=%gs"]), "\0")
  }),
})
