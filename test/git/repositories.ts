import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Chela } from "../../src/index.ts"
import { runTool, type TestCaller } from "../../src/testing.ts"
import gitOperations from "../../src/tools/git/git_operations.ts"
import { folder } from "../support/folders.ts"

const ownConfigOnly = { PATH: process.env["PATH"], GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }

/** Plain git, with none of Chela's care. */
export const gitIn =
  (cwd: string) =>
  (...args: ReadonlyArray<string>): string =>
    execFileSync("git", args, { cwd, env: ownConfigOnly, encoding: "utf8", stdio: "pipe" }).trim()

/** With no sandbox, so that the hardening stands alone. */
export const unconfined = { sandbox: { backend: "none" } }

/** A repository whose one commit on `main` holds these files. */
export const repository = (files: Readonly<Record<string, string>> = { "a.txt": "one\n" }, top = folder()) => {
  const git = gitIn(top)
  const write = (path: string, text: string, mode = 0o644) => {
    mkdirSync(dirname(join(top, path)), { recursive: true })
    writeFileSync(join(top, path), text, { mode })
  }
  for (const [path, text] of Object.entries(files)) write(path, text)
  git("init", "--quiet", "--initial-branch=main")
  git("config", "user.name", "Test")
  git("config", "user.email", "test@example.com")
  git("config", "commit.gpgsign", "false")
  git("add", ".")
  if (Object.keys(files).length > 0) git("commit", "--message=First")

  const call = (input: object, { home, ...caller }: TestCaller & { readonly home?: string } = {}) =>
    runTool(gitOperations, input, { workspace: top, config: unconfined, ...caller }).pipe(
      Effect.provide(Chela.runtime({ home })),
      Effect.runPromise,
    )
  return { top, git, write, call, read: (path: string) => readFileSync(join(top, path), "utf8") }
}

/** A program that leaves a trace of having run. */
export const tripwire = () => {
  const place = folder()
  const program = join(place, "program")
  writeFileSync(program, `#!/bin/sh\ntouch ${place}/ran\n`, { mode: 0o755 })
  return { program, ran: () => existsSync(join(place, "ran")) }
}
