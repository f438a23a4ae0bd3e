import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { longestTimeoutSecs } from "../../../services/config/shell.ts"
import { Git } from "../../../services/Git.ts"
import { described, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { describeBranch, describeCommit, describeStatus, describeWorktree } from "./describe.ts"

const text = Schema.optional(Schema.String)
const flag = Schema.optional(Schema.Boolean)

const Input = Schema.Struct({
  operation: Schema.Literal("status", "diff", "log", "branch", "add", "commit", "checkout", "stash", "worktree"),
  path: Schema.optional(described(Schema.String, "Repository folder")),
  paths: Schema.optional(Schema.Union(Schema.Array(Schema.String), Schema.String)),
  files: text,
  message: text,
  branch: Schema.optional(described(Schema.String, "Also a revision or range, for diff and log")),
  create: flag,
  cached: flag,
  limit: Schema.optional(Whole(1, 1000)),
  action: Schema.optional(Schema.Literal("push", "pop", "list", "drop")),
  index: Schema.optional(Whole(0)),
  keep_index: flag,
  include_untracked: flag,
  subcommand: Schema.optional(Schema.Literal("list", "add", "remove", "prune")),
  worktree_path: text,
})
type Input = typeof Input.Type

const stepOf = ({ operation, action = "push", subcommand = "list" }: Input) =>
  operation === "stash"
    ? (`stash ${action}` as const)
    : operation === "worktree"
      ? (`worktree ${subcommand}` as const)
      : operation

const reading = ["status", "diff", "log", "branch", "stash list", "worktree list"]
const discarding = ["stash drop", "worktree remove", "worktree prune"]
const readOnly = (input: Input) => reading.includes(stepOf(input))

const lines = <A>(items: ReadonlyArray<A>, describe: (item: A, index: number) => string, none: string) =>
  items.map(describe).join("\n") || none

const perform = Effect.fnUntraced(function* (input: Input) {
  const git = yield* Git
  const step = stepOf(input)
  const { path, message, branch, create, index = 0 } = input
  const selection = { path, paths: input.paths ?? input.files }
  const required = <A>(name: string, value: A | undefined) =>
    value === undefined || value === "" ? Tool.fail(`${step} needs ${name}.`) : Effect.succeed(value)
  const target = required("worktree_path", input.worktree_path)

  switch (step) {
    case "status": {
      const status = yield* git.status(selection)
      return { output: describeStatus(status), data: status }
    }
    case "diff":
      return (yield* git.diff({ ...selection, cached: input.cached, revision: branch })) || "No differences."
    case "log": {
      const commits = yield* git.log({ ...selection, revision: branch, limit: input.limit ?? 10 })
      return { output: lines(commits, describeCommit, "No commits."), data: { commits } }
    }
    case "branch": {
      if (branch || create) return yield* Tool.fail("branch only lists. To make one, use checkout with create.")
      const branches = yield* git.branches({ path })
      return { output: lines(branches, describeBranch, "No branches yet."), data: { branches } }
    }
    case "add":
      return yield* git.add({ path, paths: yield* required("paths", selection.paths) })
    case "commit":
      return yield* git.commit({ ...selection, message: yield* required("a message", message?.trim()) })
    case "checkout":
      if (selection.paths) return yield* Tool.fail("checkout only switches branches. To reset files, use the shell.")
      return yield* git.checkout({ path, branch: yield* required("a branch", branch), create })
    case "stash push":
      return yield* git.stash({
        ...selection,
        message,
        keepIndex: input.keep_index,
        includeUntracked: input.include_untracked,
      })
    case "stash pop":
    case "stash drop":
      return yield* git.unstash({ path, index, action: step === "stash pop" ? "pop" : "drop" })
    case "stash list": {
      const stashes = yield* git.stashes({ path })
      return { output: lines(stashes, (stash, at) => `${at}: ${stash}`, "No stashes."), data: { stashes } }
    }
    case "worktree list": {
      const { listed, omitted } = yield* git.worktrees({ path })
      const note = omitted > 0 ? [`[${omitted} not listed: gone, or out of reach]`] : []
      return { output: [...listed.map(describeWorktree), ...note].join("\n"), data: { worktrees: listed, omitted } }
    }
    case "worktree add":
      return yield* git.addWorktree({ path, target: yield* target, branch, create })
    case "worktree remove":
      return yield* git.removeWorktree({ path, target: yield* target })
    case "worktree prune":
      return yield* git.pruneWorktrees({ path })
  }
})

export default Tool.make({
  name: "git_operations",
  description: "Local git. commit with paths commits only those. action is for stash, subcommand for worktree.",
  input: Input,
  needs: [Git],
  prerequisites: [{ programs: ["git"], install: "apt install git, or brew install git" }],
  readOnly,
  destructive: (input) => discarding.includes(stepOf(input)),
  paths: (input) => {
    const access = readOnly(input) ? "read" : "write"
    const target = input.operation === "worktree" ? input.worktree_path : undefined
    return [input.path, target].flatMap((path) => (path === undefined ? [] : { path, access }))
  },
  // A hook may run a whole test suite, so `shell.timeout_secs` bounds each git instead.
  timeoutMs: longestTimeoutSecs * 1000,
  run: perform,
})
