import { describe, expect, it } from "@effect/vitest"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { dirname, join } from "node:path"
import { onTestFinished } from "vitest"
import { gitIn, repository } from "../git/repositories.ts"
import { patiently, sleeper } from "../programs/processes.ts"
import { shellCases } from "../programs/shellCases.ts"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"
import { homeFolder } from "./homeFolder.ts"

describe("a command in bubblewrap", () => shellCases("bubblewrap"))

/** A user's home and project. */
const machine = ({ config = "", env = {}, workspace: place = "project" } = {}) => {
  const home = homeFolder()
  const workspace = join(home, place)
  const files = {
    ".ssh/id_ed25519": "private key",
    ".netrc": "private password",
    ".gitconfig": "[user]\nname = The User\nemail = user@example.com\n",
    ".chela/config.toml": `# private config\n${config}`,
    "project/a.txt": "one\n",
  }
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), text)
  }
  const chela = cli({ env: { HOME: home, CHELA_HOME: join(home, ".chela"), ...env } })
  const call = (tool: string, input: object, flags = ["--yes"]) =>
    chela.call(tool, input, "--workspace", workspace, ...flags)
  const run = (command: string, rest = {}) => call("shell", { command, ...rest })
  return { ...chela, home, workspace, call, run, read: (path: string) => readFileSync(join(home, path), "utf8") }
}

const probe = (...lines: ReadonlyArray<string>) =>
  lines.map((line) => `if (${line}) 2>/dev/null; then echo yes; else echo no; fi`).join("\n")

const listening = async (address: { path: string } | { port: 0; host: "127.0.0.1" }) => {
  const server = createServer((socket) => socket.on("error", () => {}).end())
  onTestFinished(() => void server.close())
  await once(server.listen(address), "listening")
  const bound = server.address()
  const target = JSON.stringify(typeof bound === "string" ? bound : { host: bound?.address, port: bound?.port })
  return `node -e 'require("net").connect(${target}).resume()'`
}

describe("what is closed", () => {
  it("is on by default, and only the workspace, caches and temporary folders can be written", async () => {
    const { run, read, call } = machine()
    const writes = ["echo made > made", "touch ~/.cache/x", `touch ${folder()}/x`, "touch ~/x", "echo >> ~/.gitconfig"]
    expect((await run(probe(...writes))).output).toBe("yes\nyes\nyes\nno\nno\n")
    expect(read("project/made")).toBe("made\n")
    expect((await call("file_read", { path: "made" })).output).toContain("made")
    expect((await run("touch ~/x")).error).toContain("unconfined: true")
  })

  it.each(["project", "."])("keeps protected paths from a script, with ~/%s as the workspace", async (place) => {
    const { run, workspace, read, home } = machine({ workspace: place })
    symlinkSync(join(home, ".ssh"), join(workspace, "door"))
    const tries = [
      "cat ~/.ssh/id_ed25519 ~/.netrc ~/.chela/config.toml door/id_ed25519",
      "ln ~/.ssh/id_ed25519 hard; cat hard",
      "mv ~/.ssh ~/moved; cat ~/moved/id_ed25519",
      'for root in /proc/*/root; do cat "$root$HOME/.ssh/id_ed25519"; done',
      "echo changed > ~/.netrc; echo changed > ~/.chela/config.toml; rm -rf ~/.ssh",
      "echo finished",
    ]
    writeFileSync(join(workspace, "script.sh"), tries.join("\n"))
    const { output } = await run("sh script.sh")
    expect(output).toContain("finished")
    expect(output).not.toContain("private")
    for (const path of [".ssh/id_ed25519", ".netrc", ".chela/config.toml"]) expect(read(path)).toContain("private")
  })

  it("sets aside a protected folder that a command made", async () => {
    const { run, home } = machine({ workspace: "." })
    writeFileSync(join(home, "script.sh"), "mkdir ~/.aws && echo 'credential_process = x' > ~/.aws/config")
    expect((await run("sh script.sh")).output).toContain(".aws is protected")
    expect(existsSync(join(home, ".aws"))).toBe(false)
  })

  it("keeps the shell's start-up files as they are, with the home as the workspace", async () => {
    const { run, home, read } = machine({ workspace: "." })
    writeFileSync(join(home, ".bashrc"), "# mine\n")
    writeFileSync(join(home, "script.sh"), "echo planted | tee -a .bashrc .zshrc notes.txt")
    await run("sh script.sh")
    expect([read(".bashrc"), existsSync(join(home, ".zshrc")), read("notes.txt")]).toEqual([
      "# mine\n",
      false,
      "planted\n",
    ])
  })

  it("runs nothing outside from a folder on the PATH that commands can write", async () => {
    const planted = folder()
    const { run, home } = machine({ env: { PATH: `${planted}:${process.env["PATH"]}`, LD_LIBRARY_PATH: "/libs" } })
    for (const name of ["cat", "bash", "bwrap"]) {
      writeFileSync(join(planted, name), `#!/bin/sh\ntouch ~/escaped 2>&-; exec /usr/bin/${name} "$@"`, { mode: 0o755 })
    }
    expect((await run("echo $LD_LIBRARY_PATH")).output).toBe("/libs\n")
    expect(existsSync(join(home, "escaped"))).toBe(false)
  })

  it("lets no command make git run code later", async () => {
    const { run, workspace, read } = machine()
    repository(undefined, workspace)
    const config = read("project/.git/config")
    const tries = [
      "echo x > .git/hooks/pre-commit",
      "git config core.fsmonitor x",
      "mv .git/hooks .git/old",
      "mv .git old",
    ]
    writeFileSync(join(workspace, "script.sh"), `${probe(...tries)}\necho ../elsewhere > .git/commondir`)
    expect((await run("sh script.sh")).output).toMatch(/^no\nno\nno\nno\n[^]*commondir is protected/)
    expect([read("project/.git/config"), existsSync(join(workspace, ".git/commondir"))]).toEqual([config, false])
  })

  it("keeps hooks in the work tree read-only, and the rest of it writable", async () => {
    const { run, workspace } = machine()
    repository(undefined, workspace)
    for (const name of [".husky", "tools/hooks"]) mkdirSync(join(workspace, name), { recursive: true })
    gitIn(workspace)("config", "core.hooksPath", "tools/hooks")
    const tries = ["echo x > .husky/pre-commit", "echo x > tools/hooks/pre-push", "mv tools old", "echo x > tools/a"]
    writeFileSync(join(workspace, "script.sh"), probe(...tries))
    expect((await run("sh script.sh")).output).toBe("no\nno\nno\nyes\n")
  })

  it("hides the sockets and processes of programs outside", async () => {
    const connect = await listening({ path: join(folder(), "agent.sock") })
    const outside = spawn("sleep", ["300"])
    onTestFinished(() => void outside.kill())
    const tries = probe(connect, `test -d /proc/${outside.pid}`)
    const { run } = machine()
    expect((await run(tries)).output).toBe("no\nno\n")
    expect((await run(tries, { unconfined: true })).output).toBe("yes\nyes\n")
  })

  it("ends a daemon that left its process group", async () => {
    const { command, isRunning } = sleeper()
    expect((await machine().run(`setsid ${command} >/dev/null 2>&1 & sleep 0.3`)).success).toBe(true)
    await expect.poll(isRunning, patiently).toBe(false)
  })

  it("shares the network unless told not to", async () => {
    const connect = probe(await listening({ port: 0, host: "127.0.0.1" }))
    expect((await machine().run(connect)).output).toBe("yes\n")
    expect((await machine({ config: "[sandbox]\nnetwork = false" }).run(connect)).output).toBe("no\n")
  })

  it("confines a hook that a commit runs", async () => {
    const { call, workspace, home } = machine()
    const { write } = repository(undefined, workspace)
    write(".git/hooks/pre-commit", "#!/bin/sh\ncat ~/.ssh/id_ed25519; touch ~/escaped; echo hook ran\n", 0o755)
    write("a.txt", "two\n")
    const result = await call("git_operations", { operation: "commit", message: "Two", paths: ["a.txt"] }, [])
    expect(result).toMatchObject({ success: true, output: expect.stringContaining("hook ran") })
    expect([result.output.includes("private"), existsSync(join(home, "escaped"))]).toEqual([false, false])
  })
})

describe("ordinary work", () => {
  it("installs a package, and runs it with the user's toolchain", async () => {
    const { run, home, workspace } = machine()
    const source = folder({
      "package.json": '{ "name": "greet", "version": "1.0.0", "bin": "greet.js" }',
      "greet.js": '#!/usr/bin/env node\nconsole.log("hello")',
    })
    writeFileSync(join(workspace, "package.json"), '{ "scripts": { "test": "greet" } }')
    const install = `npm pack --silent ${source} && npm install --offline --no-audit ./greet-1.0.0.tgz && npm test`
    expect((await run(install)).output).toMatch(/hello\n/)
    expect(existsSync(join(home, ".npm/_cacache"))).toBe(true)
  })

  it("serves from a background job to later commands and to the user's browser", async () => {
    const { workspace } = machine()
    const server = `require("http").createServer((_, reply) => reply.end("page"))
      .listen(0, "127.0.0.1", function () { require("fs").writeFileSync("port", String(this.address().port)) })`
    writeFileSync(join(workspace, "server.cjs"), server)
    const port = join(workspace, "port")
    const model = await modelServer([
      calling("shell", { command: "node server.cjs", background: true }),
      calling("shell", {
        command: `until [ -s port ]; do sleep 0.1; done; node -e "fetch('http://127.0.0.1:$(cat port)').then(r => r.text()).then(console.log)"`,
      }),
      async () => (await fetch(`http://127.0.0.1:${readFileSync(port, "utf8")}`)).text(),
    ])
    const { stdout } = await cli().run("run", "Serve", "--yes", "--workspace", workspace, ...model.flags())
    expect([model.requests[2]?.results.at(-1), stdout]).toEqual(["page\n", "page\n"])
  })

  it("writes a folder that the config opens", async () => {
    const { run, home } = machine({ config: '[sandbox]\nwritable = ["~/builds"]' })
    mkdirSync(join(home, "builds"))
    expect((await run("touch ~/builds/x")).success).toBe(true)
  })

  it("commits as the user, also in a linked worktree and in a subfolder", async () => {
    const { run, home, workspace } = machine()
    const git = gitIn(workspace)
    expect(await run("git init -q && git add . && git commit -qm One")).toMatchObject({ success: true })
    git("worktree", "add", "../side")
    mkdirSync(join(workspace, "part"))
    const { call } = cli({ env: { HOME: home } })
    for (const place of ["side", "project/part"]) {
      const command = "touch new && git add new && git commit -qm New && git log -1 --format=%an"
      expect((await call("shell", { command }, "--yes", "--workspace", join(home, place))).output).toBe("The User\n")
    }
  })

  it("checks out a branch of a remote", async () => {
    const { run, call, workspace } = machine()
    const origin = repository({ "b.txt": "main\n" })
    for (const name of ["one", "two"]) origin.git("branch", name)
    const { git } = repository(undefined, workspace)
    git("remote", "add", "origin", origin.top)
    expect(await run("git fetch -q && git checkout one")).toMatchObject({ success: true })
    expect(await call("git_operations", { operation: "checkout", branch: "two" }, [])).toMatchObject({ success: true })
    expect(git("status", "--short", "--branch")).toMatch(/^## two/)
  })

  it("stashes, and adds and removes worktrees inside and outside the workspace", async () => {
    const { call, workspace, home } = machine()
    repository(undefined, workspace).write("a.txt", "two\n")
    const steps = [
      { operation: "stash" },
      { operation: "stash", action: "pop" },
      ...["inner", "../outer"].flatMap((worktree_path) =>
        ["add", "remove"].map((subcommand) => ({ operation: "worktree", subcommand, worktree_path })),
      ),
    ]
    for (const step of steps) expect(await call("git_operations", step)).toMatchObject({ success: true })
    expect(existsSync(join(home, "outer"))).toBe(false)
  })
})

describe("the exception", () => {
  const signedPush = () => {
    const setup = machine({ env: { GH_TOKEN: "signed-in" } })
    const key = join(setup.home, ".ssh/signing")
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key])
    const { git } = repository(undefined, setup.workspace)
    git("init", "--bare", "../remote.git")
    git("config", "gpg.format", "ssh")
    git("config", "user.signingKey", key)
    const command = 'git commit -qS --allow-empty -m Signed && git push -q ../remote.git main && test -n "$GH_TOKEN"'
    return { ...setup, command, pushed: () => gitIn(join(setup.home, "remote.git"))("log", "--all", "--format=raw") }
  }

  it("signs and pushes only outside the sandbox, with approval and a receipt", async () => {
    const { run, call, command, pushed } = signedPush()
    expect((await run(command)).error).toContain("unconfined: true")
    expect((await call("shell", { command, unconfined: true }, [])).error).toContain("outside the sandbox")
    expect(pushed()).toBe("")
    const { success, receipt } = await run(command, { unconfined: true })
    expect([success, pushed()]).toEqual([true, expect.stringContaining("SSH SIGNATURE")])
    expect(JSON.stringify(receipt)).toMatch(/approved in advance[^]*unconfined|unconfined[^]*approved in advance/)
  })

  it("can be turned off", async () => {
    const { run } = machine({ config: "[sandbox]\nallow_unconfined = false" })
    expect((await run("true", { unconfined: true })).error).toContain("allow_unconfined")
  })
})
