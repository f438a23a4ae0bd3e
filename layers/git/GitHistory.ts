import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { GitHistory, type PastCommit } from "../../services/GitHistory.ts"
import { Policy } from "../../services/Policy.ts"
import { makeCommands } from "./commands.ts"
import { plainDiff, plainLog } from "./reads.ts"
import { openRepository, pathspecs } from "./repository.ts"

/** Each record is a commit's heading, or the counts of one of its files. */
const parse = (text: string) => {
  const commits: Array<PastCommit & { files: Array<PastCommit["files"][number]> }> = []
  for (const record of text.split("\0")) {
    const [, added, removed, path] = /^\n?([\d-]+)\t([\d-]+)\t(.*)$/s.exec(record) ?? []
    const [hash, author = "", date = "", subject = ""] = record.split("\n")
    if (path) commits.at(-1)?.files.push({ path, lines: Number(added) + Number(removed) || 0 })
    else if (hash) commits.push({ hash, author, date, subject, files: [] })
  }
  return commits
}

export const layer = Layer.effect(
  GitHistory,
  Effect.zipWith(Policy, makeCommands, (policy, { reader }): GitHistory["Type"] => ({
    commits: Effect.fnUntraced(function* ({ since, until, limit, path }) {
      const repository = yield* openRepository(policy, { path }, "read")
      const specs = yield* pathspecs(repository, undefined)
      const git = yield* reader(repository, { hasFilters: false })
      const range = [`--max-count=${limit}`, since && `--since=${since}`, until && `--until=${until}`]
      const shape = "--numstat --no-renames --no-merges --full-history --format=%H%n%an%n%cI%n%s".split(" ")
      const options = [
        ...plainLog.filter((option) => option !== "--no-patch"),
        ...plainDiff,
        ...shape,
        ...range.flatMap((each) => each || []),
      ]
      return parse(yield* git(["log", ...options, "--ignore-missing", "HEAD", "--", ...specs]))
    }),
  })),
)
