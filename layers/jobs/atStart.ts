import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { Jobs } from "../../services/Jobs.ts"
import { Home } from "../Home.ts"

/** Loads the jobs' code only in a home that has some. */
export const recoverJobs = Effect.gen(function* () {
  const { directory } = yield* Home
  if (directory !== undefined && existsSync(join(directory, "jobs")))
    yield* Effect.ignoreLogged((yield* Jobs).recover())
})
