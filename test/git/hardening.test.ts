import { describe, expect, it } from "@effect/vitest"
import { spawnSync } from "node:child_process"
import { appendFileSync, existsSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join, relative } from "node:path"
import { folder } from "../support/folders.ts"
import { gitIn, repository, tripwire, unconfined } from "./repositories.ts"

type Repository = ReturnType<typeof repository>

const reads = [
  { operation: "status" },
  { operation: "diff" },
  { operation: "diff", cached: true },
  { operation: "diff", branch: "HEAD" },
  { operation: "log" },
  { operation: "branch" },
  { operation: "stash", action: "list" },
  { operation: "worktree" },
]

const configured =
  (key: string, attribute = "") =>
  ({ git, write }: Repository, program: string) => {
    git("config", key, program)
    write(".gitattributes", attribute && `* ${attribute}\n`)
  }

const signHead = ({ git, write }: Repository) => {
  const signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"
  write("object", `${git("cat-file", "commit", "HEAD").replace("\n\n", `\n${signature}\n\n`)}\n`)
  const signed = git("hash-object", "-w", "-t", "commit", "object")
  git("update-ref", "HEAD", signed)
  git("update-ref", "--create-reflog", "refs/stash", signed)
}

const withSubmodule = ({ git, top }: Repository) => {
  git("-c", "protocol.file.allow=always", "submodule", "add", repository().top, "sub")
  git("commit", "--message=Submodule")
  return gitIn(join(top, "sub"))
}

const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]

describe("a read runs nothing that the repository names", () => {
  const traps: ReadonlyArray<readonly [string, string, (repo: Repository, program: string) => void]> = [
    ["a clean filter", "diff", configured("filter.trap.clean", "filter=trap")],
    ["a filter process", "diff", configured("filter.trap.process", "filter=trap")],
    ["a filter whose name holds = and a dot", "diff", configured("filter.a=b.c.clean", "filter=a=b.c")],
    [
      "a required filter in an included file",
      "diff",
      ({ git, write }, program) => {
        write("more", `[filter "trap"]\nclean = ${program}\nrequired = true\n`)
        write(".git/info/attributes", "* filter=trap\n")
        git("config", "include.path", "../more")
      },
    ],
    ["a text converter", "diff", configured("diff.trap.textconv", "diff=trap")],
    ["a diff driver", "diff", configured("diff.trap.command", "diff=trap")],
    ["an external diff", "diff", configured("diff.external")],
    ["a file system monitor", "status", configured("core.fsmonitor")],
    [
      "the hook of an index refresh",
      "status",
      ({ top }, program) => symlinkSync(program, join(top, ".git/hooks/post-index-change")),
    ],
    [
      "a signature verifier",
      "log",
      (repo, program) => {
        signHead(repo)
        repo.git("config", "log.showSignature", "true")
        repo.git("config", "format.pretty", "%G? %s")
        repo.git("config", "gpg.program", program)
      },
    ],
    [
      "a submodule's diff command",
      "diff",
      (repo, program) => {
        const inner = withSubmodule(repo)
        repo.write("sub/a.txt", "moved on\n")
        inner(...identity, "commit", "-am", "Moved")
        inner("config", "diff.external", program)
        repo.git("config", "diff.submodule", "diff")
      },
    ],
    [
      "a submodule's monitor",
      "status",
      (repo, program) => {
        withSubmodule(repo)("config", "core.fsmonitor", program)
        repo.git("config", "submodule.sub.ignore", "none")
        repo.git("config", "status.submoduleSummary", "true")
      },
    ],
  ]

  it.each(traps)("%s", async (_, plainCommand, set) => {
    const repo = repository({ "a.txt": "one\n", "b.txt": "same\n" })
    const { program, ran } = tripwire()
    set(repo, program)
    repo.write("a.txt", "two\n")
    utimesSync(join(repo.top, "b.txt"), 1, 1)
    for (const read of reads) expect(await repo.call(read)).toMatchObject({ success: true })
    expect((await repo.call({ operation: "diff" })).output).toContain("-one\n+two")
    expect(ran()).toBe(false)

    utimesSync(join(repo.top, "b.txt"), 2, 2)
    spawnSync("git", [plainCommand], { cwd: repo.top, stdio: "ignore" })
    expect(ran()).toBe(true)
  })

  it("a filter whose name is not UTF-8", async () => {
    const { call, top } = repository()
    appendFileSync(join(top, ".git/config"), '[filter "\xff"]\nclean = false\n', "latin1")
    expect((await call({ operation: "diff" })).error).toContain("not UTF-8")
  })

  it("a transport, for an object that a partial clone lacks", async () => {
    const { call, git, write, top } = repository()
    const { program, ran } = tripwire()
    const blob = git("rev-parse", "HEAD:a.txt")
    rmSync(join(top, ".git/objects", blob.slice(0, 2), blob.slice(2)))
    git("config", "remote.origin.url", `ext::${program} now`)
    git("config", "remote.origin.promisor", "true")
    git("config", "protocol.ext.allow", "always")
    write("a.txt", "changed\n")
    expect((await call({ operation: "diff" })).success).toBe(false)
    expect(ran()).toBe(false)
    expect(() => git("diff")).toThrow()
    expect(ran()).toBe(true)
  })
})

it("never takes git itself from the workspace", async () => {
  const { call, top } = repository()
  const { program, ran } = tripwire()
  symlinkSync(program, join(top, "git"))
  const { output } = await call({ operation: "branch" }, { searchPath: `${top}:${process.env["PATH"]}` })
  expect([output, ran()]).toEqual(["* main", false])
})

it("resolves no mailmap", async () => {
  const { call, git } = repository({ ".mailmap": "Someone Else <test@example.com>\n" })
  expect(git("log")).toContain("Someone Else")
  expect((await call({ operation: "log" })).data).toMatchObject({ commits: [{ author: "Test" }] })
})

it("shows a submodule's changed commit, and not the state of its files", async () => {
  const repo = repository()
  const inner = withSubmodule(repo)
  repo.git("config", "diff.ignoreSubmodules", "all")
  repo.write("sub/a.txt", "dirty\n")
  expect((await repo.call({ operation: "status" })).output).toContain("No changes")
  const before = inner("rev-parse", "HEAD")
  inner(...identity, "commit", "-am", "Moved")
  expect((await repo.call({ operation: "diff" })).output).toContain(
    `-Subproject commit ${before}\n+Subproject commit ${inner("rev-parse", "HEAD")}\n`,
  )
})

it.each([".git", ".git/config", ".git/index", ".git/objects", ".git/packed-refs"])(
  "refuses %s as a link, even to a place in the workspace",
  async (name) => {
    const { call, git, top } = repository()
    git("pack-refs", "--all")
    renameSync(join(top, name), join(top, "moved"))
    symlinkSync(join(top, "moved"), join(top, name))
    for (const input of [{ operation: "log" }, { operation: "add", paths: ["a.txt"] }]) {
      expect((await call(input)).error).toContain("symbolic link")
    }
  },
)

it("is not pointed at another repository or at other files", async () => {
  const { call, git, top } = repository({ "a.txt": "private\n" })
  const pointer = folder({ ".git": `gitdir: ${top}/.git\n` })
  expect((await call({ operation: "diff" }, { workspace: pointer })).error).toContain("out of reach")

  git("config", "core.worktree", folder({ "a.txt": "elsewhere\n" }))
  expect(git("diff")).toContain("elsewhere")
  expect((await call({ operation: "diff" })).output).toBe("No differences.")
  expect((await call({ operation: "add", paths: ["."] })).error).toContain("points to other files")
})

it("takes no option and no file for a revision", async () => {
  const { call, top } = repository()
  for (const branch of [`--output=${top}/written`, "HEAD:a.txt"]) {
    for (const operation of ["diff", "log", "checkout"]) {
      expect((await call({ operation, branch })).error).toContain("not a branch")
    }
  }
  expect(existsSync(join(top, "written"))).toBe(false)
})

it("shows no file from outside that is given as a revision", async () => {
  const { call, top } = repository({ "--": "" })
  const key = join(folder({ key: "private\n" }), "key")
  for (const branch of [key, relative(top, key)]) {
    expect((await call({ operation: "diff", branch })).error).toMatch(/not a branch or a revision\.$/)
  }
})

it.each(["", "state\n"])("neither shows, stages nor stashes a protected folder (ignoring %j)", async (ignored) => {
  const { call, git, write, read, top } = repository({ "a.txt": "one\n", "state/key": "old\n" })
  const home = join(top, "state")
  write(".git/info/exclude", ignored)
  write("state/key", "private\n")
  write("a.txt", "two\n")
  expect((await call({ operation: "diff" }, { home })).output).not.toContain("private")
  expect((await call({ operation: "diff", paths: ["state/key"] }, { home })).error).toContain("protected")
  expect((await call({ operation: "add", paths: ["."] }, { home })).success).toBe(true)
  expect(git("diff", "--cached", "--name-only")).toBe("a.txt")
  expect(await call({ operation: "stash", include_untracked: true }, { home })).toMatchObject({ success: true })
  expect([read("a.txt"), read("state/key")]).toEqual(["one\n", "private\n"])
})

describe("worktrees", () => {
  const yes = { approvals: "yes" } as const

  it("lists only those that resolve, are granted and have sound metadata", async () => {
    const { call, git, top } = repository()
    for (const path of ["kept", "gone", "linked", join(folder(), "outside")]) git("worktree", "add", path)
    rmSync(join(top, "gone"), { recursive: true })
    renameSync(join(top, ".git/worktrees/linked"), join(top, "metadata"))
    symlinkSync(join(top, "metadata"), join(top, ".git/worktrees/linked"))
    expect((await call({ operation: "worktree" })).data).toEqual({
      worktrees: [
        { path: top, branch: "main" },
        { path: join(top, "kept"), branch: "kept" },
      ],
      omitted: 3,
    })
    expect((await call({ operation: "worktree", subcommand: "prune" }, yes)).error).toContain("symbolic link")
  })

  it("asks for a target outside the workspace, also through a link", async () => {
    const { call, top } = repository()
    const outside = folder()
    symlinkSync(outside, join(top, "door"))
    const add = { operation: "worktree", subcommand: "add", worktree_path: "door/side" }
    expect((await call(add)).error).toContain("needs approval")
    expect(existsSync(join(outside, "side"))).toBe(false)
    await call(add, yes)
    expect(existsSync(join(outside, "side/a.txt"))).toBe(true)
  })

  it("changes no metadata outside the grant", async () => {
    const { call, git } = repository()
    const side = join(folder(), "side")
    git("worktree", "add", side)
    const add = { operation: "worktree", subcommand: "add", worktree_path: "more" }
    expect((await call(add, { workspace: side })).error).toContain("outside the folders")
    rmSync(side, { recursive: true })
    expect((await call({ operation: "worktree", subcommand: "prune" }, yes)).error).toContain("outside the folders")
  })

  it("prunes one that is gone, and keeps one with unsaved work", async () => {
    const { call, git, write, top } = repository()
    for (const path of ["gone", "busy"]) git("worktree", "add", path)
    rmSync(join(top, "gone"), { recursive: true })
    write("busy/new.txt", "unsaved")
    await call({ operation: "worktree", subcommand: "prune" }, yes)
    expect((await call({ operation: "worktree", subcommand: "remove", worktree_path: "busy" }, yes)).success).toBe(
      false,
    )
    expect(git("worktree", "list").split("\n")).toHaveLength(2)
  })
})

it("only reads under the Docker runtime", async () => {
  const { call, git, write } = repository()
  const config = { ...unconfined, runtime: { kind: "docker" } }
  write("a.txt", "two\n")
  expect((await call({ operation: "add", paths: ["."] }, { config })).error).toContain("may only read")
  expect(git("diff", "--cached")).toBe("")
  expect((await call({ operation: "diff" }, { config })).output).toContain("+two")
})
