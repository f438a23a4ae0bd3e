import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { expect, it } from "vitest"
import * as LiveHcl from "../../layers/terraform/Hcl.ts"
import { GitHistory, type HistoryRange } from "../../services/GitHistory.ts"
import { Hcl } from "../../services/Hcl.ts"
import { Chela } from "../../src/index.ts"
import { asCaller, mockGitHistory, mockHcl } from "../../src/testing.ts"
import { repository, unconfined } from "../git/repositories.ts"
import { contract } from "../support/contract.ts"

const day = (n: number) => `2026-03-0${n}T12:00:00+01:00`
const commits = [3, 2, 1].map((n) => ({
  hash: `h${n}`,
  author: "Test",
  date: day(n),
  subject: `Add ${n}`,
  files: [{ path: `é ${n}.txt`, lines: n }],
}))

const committed = () => {
  const { top, write, git } = repository({})
  for (const { date, subject, files } of commits.toReversed()) {
    for (const { path, lines } of files) write(path, "line\n".repeat(lines))
    git("add", ".")
    const env = { PATH: process.env["PATH"], GIT_COMMITTER_DATE: date }
    execFileSync("git", ["commit", "--quiet", "--message", subject], { cwd: top, env })
  }
  return top
}

contract<GitHistory, []>(
  "GitHistory",
  { live: () => Chela.runtime({}), mock: () => mockGitHistory(commits).layer },
  (layer) => {
    it("gives the newest commits of a range whose ends count", () =>
      asCaller(
        Effect.gen(function* () {
          const history = yield* GitHistory
          const subjects = (range: HistoryRange) =>
            Effect.map(history.commits(range), (found) => found.map(({ subject }) => subject))
          expect(yield* history.commits({ limit: 9 })).toEqual(
            commits.map((commit) => ({ ...commit, hash: expect.any(String) })),
          )
          expect(yield* subjects({ limit: 2 })).toEqual(["Add 3", "Add 2"])
          expect(yield* subjects({ since: day(1), until: day(2), limit: 9 })).toEqual(["Add 2", "Add 1"])
          expect(yield* subjects({ since: day(4), limit: 9 })).toEqual([])
        }),
        { workspace: committed(), config: unconfined },
      ).pipe(Effect.provide(layer()), Effect.runPromise))
  },
)

contract<Hcl, []>("Hcl", { live: () => LiveHcl.layer, mock: () => mockHcl().layer }, (layer) => {
  it("gives Terraform's JSON syntax, or names the file and line that it cannot read", () =>
    Effect.gen(function* () {
      const { parse } = yield* Hcl
      expect(yield* parse("a.tf", 'resource "t" "n" {\n  size = var.size\n}\n')).toEqual({
        resource: { t: { n: [{ size: "${var.size}" }] } },
      })
      expect((yield* Effect.flip(parse("b.tf", "a = 1\nb = = 2\n"))).message).toContain("b.tf:2")
    }).pipe(Effect.provide(layer()), Effect.runPromise))
})
