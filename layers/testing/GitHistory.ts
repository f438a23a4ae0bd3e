import * as Effect from "effect/Effect"
import { GitHistory, type PastCommit } from "../../services/GitHistory.ts"
import { mock } from "./mock.ts"

/** Commits, newest first. */
export const mockGitHistory = (seed: ReadonlyArray<PastCommit> = []) =>
  mock(GitHistory, {
    commits: ({ since = "", until = "", limit }) =>
      Effect.succeed(
        seed
          .filter(({ date }) => !(Date.parse(date) < Date.parse(since) || Date.parse(date) > Date.parse(until)))
          .slice(0, limit),
      ),
  })
