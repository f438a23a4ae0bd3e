import * as Effect from "effect/Effect"
import { type At, type Git, GitError } from "../../services/Git.ts"
import { type Policy, Refused } from "../../services/Policy.ts"
import type { Commands } from "./commands.ts"
import { openRepository, pathspecs, revisionOf } from "./repository.ts"

const namesFromInput = ["--pathspec-from-file=-", "--pathspec-file-nul"]

export const writes = (
  policy: Policy["Type"],
  { reader, writer }: Commands,
): Pick<Git["Type"], "add" | "commit" | "checkout" | "stash" | "unstash"> => {
  /** For an operation that may change any file of the repository. */
  const openWhole = (request: At) =>
    Effect.filterOrFail(
      openRepository(policy, request, "write"),
      ({ top, reach }) => reach === top,
      ({ top }) => new Refused({ message: `This changes files all over ${top}. Ask again with that as path.` }),
    )

  return {
    add: Effect.fnUntraced(function* (request) {
      const repository = yield* openRepository(policy, request, "write")
      const specs = yield* pathspecs(repository, request.paths)
      const git = yield* writer(repository)
      return (
        (yield* git(["add", "--verbose", ...namesFromInput], { stdin: specs.join("\0") })) || "Nothing new to stage."
      )
    }),

    commit: Effect.fnUntraced(function* (request) {
      const repository = yield* openRepository(policy, request, "write")
      const git = yield* writer(repository)
      const commit = (...args: ReadonlyArray<string>) =>
        git(["commit", "--cleanup=whitespace", "--file=-", ...args], { stdin: request.message })
      if (request.paths === undefined) return yield* commit()

      const specs = yield* pathspecs(repository, request.paths)
      const read = yield* reader(repository, { hasFilters: false })
      const untracked = yield* read(["ls-files", "-z", "--others", "--exclude-standard", "--", ...specs])
      const withUntracked = (...args: ReadonlyArray<string>) =>
        untracked === "" ? Effect.void : git(["--literal-pathspecs", ...args, ...namesFromInput], { stdin: untracked })
      // `--only` takes only files that git knows of. If a hook says no, they are forgotten again.
      yield* withUntracked("add", "--intent-to-add")
      return yield* commit("--only", "--", ...specs).pipe(
        Effect.onError(() => Effect.ignore(withUntracked("reset", "--quiet"))),
      )
    }),

    checkout: Effect.fnUntraced(function* (request) {
      const branch = yield* revisionOf(request.branch)
      const git = yield* writer(yield* openWhole(request))
      // Left to itself, git overwrites an ignored file such as `.env`, and takes an unknown name for a file to reset.
      return yield* git(["checkout", "--no-overwrite-ignore", ...(request.create ? ["-b"] : []), branch, "--"])
    }),

    stash: Effect.fnUntraced(function* (request) {
      const repository = yield* openWhole(request)
      const specs = yield* pathspecs(repository, request.paths)
      const git = yield* writer(repository)
      const options = [
        ...(request.message ? [`--message=${request.message}`] : []),
        ...(request.keepIndex ? ["--keep-index"] : []),
        ...(request.includeUntracked ? ["--include-untracked"] : []),
      ]
      const newest = git(["for-each-ref", "--format=%(objectname)", "refs/stash"])
      const before = yield* newest
      const report = yield* git(["stash", "push", ...options, "--", ...specs])
      // Git calls this a success, and a later pop would then bring back someone else's stash.
      return (yield* newest) === before ? yield* new GitError({ message: `Nothing was stashed. ${report}` }) : report
    }),

    unstash: Effect.fnUntraced(function* (request) {
      const git = yield* writer(yield* openWhole(request))
      return yield* git(["stash", request.action, `stash@{${request.index}}`])
    }),
  }
}
