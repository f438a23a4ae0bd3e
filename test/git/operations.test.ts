import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Chela } from "../../src/index.ts"
import { mockGit, runTool, type TestCaller } from "../../src/testing.ts"
import gitOperations from "../../src/tools/git/git_operations.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { gitIn, repository, unconfined } from "./repositories.ts"

const seed = { "a.txt": "one\n", "b.txt": "two\n" }
type Disk = Pick<ReturnType<typeof repository>, "top" | "write" | "read">

const implementations = {
  live: (give: (disk: Disk) => void) => {
    give(repository(seed))
    return Layer.orDie(Chela.runtime({}))
  },
  mock: (give: (disk: Disk) => void) => {
    const { files, layer } = mockGit(seed)
    give({ top: "/workspace", write: (path, text) => files.set(path, text), read: (path) => files.get(path) ?? "" })
    return layer
  },
}

contract("Git", implementations, (makeLayer) => {
  const start = () => {
    let disk!: Disk
    const layer = makeLayer((given) => (disk = given))
    const call = (operation: string, rest = {}, caller: TestCaller = {}) =>
      runTool(gitOperations, { operation, ...rest }, { workspace: disk.top, config: unconfined, ...caller }).pipe(
        Effect.provide(layer),
        Effect.runPromise,
      )
    return { ...disk, call }
  }

  it("follows a change from the disk to the log", async () => {
    const { call, write } = start()
    expect((await call("status")).output).toBe("On main.\nNo changes.")
    write("a.txt", "changed\n")
    write("new.txt", "new\n")
    expect((await call("status")).output).toBe("On main.\nNot staged:\n  M a.txt\nUntracked:\n  new.txt")
    expect((await call("diff")).output).toContain("-one\n+changed\n")
    expect((await call("diff", { files: "b.txt" })).output).toBe("No differences.")
    expect((await call("add", { paths: ["missing"] })).error).toContain("did not match")
    await call("add", { paths: ["."] })
    expect((await call("status")).output).toBe("On main.\nStaged:\n  M a.txt\n  A new.txt")
    expect((await call("diff", { cached: true })).output).toContain("+new\n")
    await call("commit", { message: "#1 Second\n\nBody" })
    expect((await call("log")).data).toMatchObject({ commits: [{ subject: "#1 Second" }, { subject: "First" }] })
    expect((await call("log", { paths: ["b.txt"] })).output).toMatch(/^\w{12} [\d-]{10} Test: First$/)
    expect((await call("commit", { message: "Empty" })).error).toContain("nothing to commit")
  })

  it("leaves other staged work alone in a commit of named paths", async () => {
    const { call, write } = start()
    write("b.txt", "the user's\n")
    await call("add", { paths: ["b.txt"] })
    write("a.txt", "ours\n")
    write("new.txt", "ours\n")
    expect((await call("commit", { message: "Ours", paths: ["a.txt", "new.txt"] })).success).toBe(true)
    expect((await call("status")).output).toBe("On main.\nStaged:\n  M b.txt")
  })

  it("switches branches, but never over a change", async () => {
    const { call, write, read } = start()
    await call("checkout", { branch: "topic", create: true })
    write("a.txt", "topic\n")
    await call("commit", { message: "Topic", paths: ["a.txt"] })
    expect((await call("branch")).output).toBe("  main\n* topic")
    await call("checkout", { branch: "main" })
    expect(read("a.txt")).toBe("one\n")
    write("a.txt", "unsaved\n")
    for (const branch of ["topic", "a.txt", "."]) expect((await call("checkout", { branch })).success).toBe(false)
    expect(read("a.txt")).toBe("unsaved\n")
  })

  it("stashes and restores, and asks before a drop", async () => {
    const { call, write, read } = start()
    expect((await call("stash")).error).toContain("Nothing was stashed")
    write("a.txt", "later\n")
    await call("stash", { message: "for later" })
    expect(read("a.txt")).toBe("one\n")
    expect((await call("stash", { action: "drop" })).error).toContain("needs approval")
    expect((await call("stash", { action: "list" })).output).toBe("0: On main: for later")
    await call("stash", { action: "pop" })
    expect(read("a.txt")).toBe("later\n")
    await call("stash")
    await call("stash", { action: "drop" }, { approvals: "yes" })
    expect((await call("stash", { action: "pop" })).success).toBe(false)
  })

  it("adds and lists worktrees, and asks before it removes one", async () => {
    const { call, top } = start()
    await call("worktree", { subcommand: "add", worktree_path: "side", branch: "topic", create: true })
    expect((await call("worktree")).output).toBe(`${top} [main]\n${top}/side [topic]`)
    const remove = { subcommand: "remove", worktree_path: "side" }
    expect((await call("worktree", remove)).error).toContain("needs approval")
    expect((await call("worktree", remove, { approvals: "yes" })).success).toBe(true)
    expect((await call("worktree", remove, { approvals: "yes" })).error).toContain("not a worktree")
    expect((await call("worktree", { subcommand: "prune" }, { approvals: "yes" })).output).toBe("Nothing to prune.")
  })

  it("names what an operation lacks", async () => {
    const { call } = start()
    expect((await call("commit", { message: " " })).error).toBe("commit needs a message.")
    expect((await call("add")).error).toBe("add needs paths.")
    expect((await call("worktree", { subcommand: "add" })).error).toBe("worktree add needs worktree_path.")
    expect((await call("branch", { branch: "new" })).error).toContain("use checkout")
  })
})

it("takes names as they are, however odd", async () => {
  const { call, write, git, top } = repository()
  const names = ["[id].tsx", "--all", "my notes.txt", "日本語.md", ":(top)x", "line\nbreak"]
  for (const name of [...names, "i.tsx"]) write(name, name)
  symlinkSync("/", join(top, "link"))
  await call({ operation: "add", paths: "my notes.txt" })
  await call({ operation: "add", paths: "link --all" })
  await call({ operation: "commit", message: "--amend", paths: [...names, "link"] })
  expect(git("log", "--format=%s")).toBe("--amend\nFirst")
  git("mv", "my notes.txt", "new\nname")
  expect((await call({ operation: "status" })).output).toBe(
    'On main.\nStaged:\n  R my notes.txt -> "new\\nname"\nUntracked:\n  i.tsx',
  )
  expect((await call({ operation: "commit", message: "All?", paths: [] })).error).toContain("paths is empty")
})

it("reports conflicts and the distance from upstream", async () => {
  const { call, write, git } = repository()
  for (const args of [["-b", "other"], ["main"]]) {
    git("checkout", ...args)
    write("a.txt", args.join())
    git("commit", "-am", "Change")
  }
  git("branch", "--set-upstream-to=other")
  expect(() => git("merge", "other")).toThrow()
  expect((await call({ operation: "status" })).output).toBe(
    "On main, 1 ahead of other and 1 behind.\nConflicted:\n  a.txt",
  )
})

it("works before the first commit, and says so where there is no repository", async () => {
  const { call, write } = repository({})
  expect((await call({ operation: "log" })).output).toBe("No commits.")
  write("a.txt", "one")
  expect((await call({ operation: "commit", message: "First", paths: ["a.txt"] })).success).toBe(true)
  expect((await call({ operation: "log", branch: "nope" })).error).toContain("bad revision")
  expect((await call({ operation: "status" }, { workspace: folder() })).error).toContain("not in a git repository")
})

it("runs hooks and filters on a write, and leaves the index as it was when a hook says no", async () => {
  const { call, write, git, top } = repository({ ".gitattributes": "*.txt filter=shout\n" })
  git("config", "filter.shout.clean", "tr a-z A-Z")
  write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed >&2; exit 1\n", 0o755)
  write("new.txt", "quiet")
  const commit = { operation: "commit", message: "New", paths: ["new.txt"] }
  expect((await call(commit)).error).toContain("lint failed")
  expect(git("status", "--short")).toBe("?? new.txt")
  rmSync(join(top, ".git/hooks/pre-commit"))
  await call(commit)
  expect(git("show", "HEAD:new.txt")).toBe("QUIET")
})

it("never overwrites an ignored file by switching branches", async () => {
  const { call, write, read, git } = repository({ ".env": "old" })
  git("checkout", "-b", "clean")
  git("rm", ".env")
  git("commit", "-m", "Untrack")
  write(".git/info/exclude", ".env\n")
  write(".env", "the only copy")
  expect((await call({ operation: "checkout", branch: "main" })).success).toBe(false)
  expect(read(".env")).toBe("the only copy")
})

it("keeps to a workspace that is one folder of a larger repository", async () => {
  const { call, write, git, top } = repository({ "app/a.txt": "one\n", "other/b.txt": "two\n" })
  const inApp = (input: object) => call(input, { workspace: join(top, "app") })
  write("app/a.txt", "ours\n")
  write("other/b.txt", "theirs\n")
  expect((await inApp({ operation: "status" })).output).toBe("On main.\nNot staged:\n  M a.txt")
  expect((await inApp({ operation: "diff" })).output).toMatch(/^diff --git a\/a.txt[^]*\+ours\n$/)
  expect((await inApp({ operation: "diff", paths: ["../other"] })).error).toContain("not within")
  expect((await inApp({ operation: "stash" })).error).toContain("all over")
  await inApp({ operation: "commit", message: "Ours", paths: ["."] })
  expect(git("status", "--short")).toBe("M other/b.txt")
})

it("commits in a linked worktree that is the workspace", async () => {
  const { call, git } = repository()
  const side = join(folder(), "side")
  git("worktree", "add", side)
  rmSync(join(side, "a.txt"))
  await call({ operation: "commit", message: "Gone", paths: ["a.txt"] }, { workspace: side })
  expect(gitIn(side)("log", "-1", "--format=%s")).toBe("Gone")
})

it("leaves no folder behind when a worktree cannot be added", async () => {
  const { call, top } = repository()
  const result = await call({ operation: "worktree", subcommand: "add", worktree_path: "side", branch: "nope" })
  expect([result.success, existsSync(join(top, "side"))]).toEqual([false, false])
})
