import { expect, it } from "vitest"
import { GitError } from "../../services/Git.ts"
import { HomeDataError } from "../../services/HomeData.ts"
import { StoreError } from "../../services/StoreError.ts"
import { builtins } from "../../src/index.ts"
import * as Mocks from "../../src/testing.ts"
import { caller } from "./support.ts"

const full = new StoreError({ message: "The disk is full." })
const failed = `! ${full.message}`

it("the memory tools store, show, export, forget and purge, and never call a failed store empty", async () => {
  const [memory, plane] = [Mocks.mockMemory({ a: "one" }), Mocks.mockMemoryPlane({ a: "one" })]
  const [onMemory, onPlane] = [caller(memory.layer), caller(plane.layer)]
  memory.fail("store", full)
  memory.fail("forget", full)
  for (const method of ["get", "export", "purge"] as const) plane.fail(method, full)
  const all = async () => [
    await onMemory(builtins.memory_store)({ key: "a", content: "two" }),
    await onMemory(builtins.memory_forget)({ key: "a" }),
    await onPlane(builtins.memory_get)({ ids: ["a"] }),
    await onPlane(builtins.memory_export)({}),
    await onPlane(builtins.memory_purge)({ namespace: "default" }),
  ]
  expect(await all()).toEqual(Array(5).fill(failed))
  expect(await all()).toEqual([
    "Replaced memory: a",
    "Forgot memory: a",
    expect.stringContaining("one"),
    expect.stringContaining('"content":"one"'),
    "Deleted 1 memory.",
  ])
})

it.each([
  [{ action: "search", query: "a" }, failed],
  [{ action: "graph_stats" }, failed],
  [{ action: "suggest" }, "! This action needs query."],
  [{ action: "expert_find" }, "! This action needs tags."],
  [{ action: "lessons_extract" }, "! This action needs content."],
  [{ action: "interaction_log" }, "! This action needs client_id."],
])("knowledge fails %j", async (input, says) => {
  const graph = Mocks.mockKnowledge()
  graph.fail("search", full)
  graph.fail("stats", full)
  expect(await caller(graph.layer)(builtins.knowledge)(input)).toBe(says)
})

it("canvas keeps a drawing that it could not read or clear", async () => {
  const canvas = Mocks.mockCanvas()
  const call = caller(canvas.layer)(builtins.canvas)
  await call({ action: "render", content: "<p>" })
  for (const action of ["snapshot", "clear"] as const) {
    canvas.fail(action, full)
    expect(await call({ action })).toBe(failed)
  }
  expect(await call({ action: "snapshot" })).toBe("Canvas default holds html:\n<p>")
})

it("backup creates, lists and verifies, and restores only when confirmed", async () => {
  const home = Mocks.mockHomeData()
  const call = caller(home.layer)(builtins.backup)
  const { name: backup_name } = JSON.parse(await call({ command: "create" }))
  expect(JSON.parse(await call({ command: "list" }))).toMatchObject([{ name: backup_name }])
  expect(await call({ command: "verify", backup_name })).toBe("backup-1 is whole.")
  expect(await call({ command: "restore", backup_name })).toContain("Set confirm")
  expect(home.calls.map(({ method }) => method)).not.toContain("requestRestore")
  expect(await call({ command: "restore", backup_name, confirm: true })).toContain("is restored when Chela is stopped")
  expect(home.calls.at(-1)).toEqual({ method: "requestRestore", args: [backup_name] })
  for (const command of ["verify", "restore"]) {
    expect(await call({ command, backup_name: "x" })).toBe('! There is no backup named "x".')
  }
  for (const [command, method] of [
    ["create", "backUp"],
    ["list", "backups"],
  ] as const) {
    home.fail(method, new HomeDataError({ message: full.message }))
    expect(await call({ command })).toBe(failed)
  }
})

it("data_management measures from the configured cutoff, and deletes nothing", async () => {
  const aged = { conversations: 2, files: { files: 1, bytes: 5 } }
  const home = Mocks.mockHomeData({ aged, stats: { disk: {}, rows: { sessions: 3 } } })
  const call = caller(home.layer, { config: { data_retention: { retention_days: 7 } } })(builtins.data_management)
  for (const command of ["retention_status", "purge"]) {
    const { cutoff, older } = JSON.parse(await call({ command }))
    expect([Math.round((Date.now() - Date.parse(cutoff)) / 86_400_000), older]).toEqual([7, aged])
  }
  expect(await call({ command: "stats" })).toContain('"sessions":3')
  expect(await call({ command: "purge", dry_run: false })).toBe("! purge is only a preview. Nothing was deleted.")
  for (const [command, method] of [
    ["stats", "stats"],
    ["retention_status", "olderThan"],
  ] as const) {
    home.fail(method, new HomeDataError({ message: full.message }))
    expect(await call({ command })).toBe(failed)
  }
})

it("the session tools fail outside a conversation, and with their store", async () => {
  const sessions = Mocks.mockSessions()
  sessions.fail("list", full)
  expect(await caller(sessions.layer)(builtins.sessions_list)({})).toBe(failed)
  expect(await caller(sessions.layer)(builtins.sessions_current)({})).toBe("! This call is part of no conversation.")
})

it("git_operations stashes, and lists stashes and worktrees, but only in a repository", async () => {
  const git = Mocks.mockGit({ a: "one" })
  const call = caller(git.layer)(builtins.git_operations)
  const stash = (action: string) => call({ operation: "stash", action })
  const worktrees = () => call({ operation: "worktree", subcommand: "list" })
  expect(await stash("push")).toBe("! Nothing was stashed.")
  expect(await stash("drop")).toContain("! stash@{0} is not")
  git.files.set("a", "two")
  await stash("push")
  expect([git.files.get("a"), await stash("list")]).toEqual(["one", "0: On main: WIP"])
  expect(await worktrees()).toMatch(/^\/workspace.*main/)
  for (const method of ["stashes", "worktrees"] as const) git.fail(method, new GitError({ message: "No repository" }))
  expect([await stash("list"), await worktrees()]).toEqual(["! No repository", "! No repository"])
})

it("file_list stops at the last entry, and set_working_directory moves unless the policy refuses", async () => {
  const policy = Mocks.mockPolicy(["/closed"])
  const using = caller(policy.layer, { files: { "a.txt": "a" } })
  expect(await using(builtins.file_list)({})).toBe("a.txt\t1 byte")
  expect(await using(builtins.file_list)({ offset: 3 })).toBe("! offset is past the end: there are 1 entries.")
  expect(await using(builtins.set_working_directory)({ path: "/closed" })).toBe("! /closed is refused.")
  expect(await using(builtins.set_working_directory)({ path: "part" })).toBe(
    "The working directory is /workspace/part.",
  )
})
