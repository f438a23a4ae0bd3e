import { expect, it } from "@effect/vitest"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { repository } from "../git/repositories.ts"
import { cli } from "../support/cli.ts"
import { patiently, sleeper } from "./processes.ts"

/** What a command can count on, through the built CLI, whichever sandbox it runs in. */
export const shellCases = (backend: string) => {
  const start = (more = "", env = {}) => {
    const chela = cli({ config: `[sandbox]\nbackend = "${backend}"\n${more}`, env })
    const run = (command: string, rest = {}) => chela.call("shell", { command, ...rest }, "--yes")
    const begin = (command: string) =>
      chela.start(["tools", "call", "shell", "--yes", "--input", JSON.stringify({ command })])
    return { ...chela, run, begin }
  }

  it("asks before it runs", async () => {
    const { call, workspace } = start()
    expect((await call("shell", { command: "touch made" })).error).toContain("needs approval")
    expect(existsSync(join(workspace, "made"))).toBe(false)
  })

  it("ends grandchildren at the deadline, also those that ignore the request, and gives the output so far", async () => {
    const [polite, stubborn] = [sleeper(), sleeper()]
    const command = `trap 'echo cleaned up' TERM; echo started; (${polite.command} &); (trap '' TERM; ${stubborn.command}) & wait`
    const result = await start().run(command, { timeout_secs: 2 })
    expect(result).toMatchObject({ output: "started\ncleaned up\n", error: expect.stringContaining("Timed out") })
    await expect.poll(() => polite.isRunning() || stubborn.isRunning(), patiently).toBe(false)
  })

  it.each(["SIGINT", "SIGKILL"] as const)("leaves no orphan when Chela gets %s", async (signal) => {
    const { command, isRunning } = sleeper()
    const { child } = start().begin(`${command} & wait`)
    await expect.poll(isRunning, patiently).toBe(true)
    child.kill(signal)
    await expect.poll(isRunning, patiently).toBe(false)
  })

  it("returns when the command does, though a child holds its output open", async () => {
    const { command, isRunning } = sleeper()
    expect(await start().run(`${command} & echo done`)).toMatchObject({ success: true, output: "done\n" })
    await expect.poll(isRunning, patiently).toBe(false)
  })

  it("never waits for input, a terminal, an editor or a pager", async () => {
    const { run, workspace } = start()
    const { write, git } = repository(undefined, workspace)
    git("config", "core.editor", "sleep 300;:")
    git("config", "core.pager", "sleep 300")
    write("a.txt", "changed")
    expect((await run("git commit -a")).output).toContain("empty commit message")
    expect((await run("git --paginate log")).output).toContain("First")
    expect((await run("cat; read -r line || echo no input")).output).toBe("no input\n")
    expect((await run("read -r password < /dev/tty")).output).toContain("/dev/tty")
    expect((await run("echo url=https://example.invalid | git credential fill")).output).toContain("prompts disabled")
  })

  it("drains 500 MB in fixed memory, and shows the error on its last line", async () => {
    const { run } = start("", { NODE_OPTIONS: "--max-old-space-size=96" })
    const result = await run(
      "echo first; yes 'a line of a very long log' | head -c 500000000; echo; echo it broke; exit 1",
    )
    expect(result.output).toMatch(/^first\n[^]*it broke\n\[\d+ bytes from the middle were not kept/)
    expect(result.data.omittedBytes).toBeGreaterThan(498_000_000)
  })

  it("shows a command only harmless variables, and those that the config names", async () => {
    const env = { SOME_TOKEN: "t", WANTED: "w", JAVA_HOME: "/java", HTTPS_PROXY: "http://me:pw@proxy.invalid" }
    const { run } = start('[shell]\nenv_passthrough = ["WANTED"]', env)
    expect((await run('echo "$SOME_TOKEN,$WANTED,$JAVA_HOME,$HTTPS_PROXY,$CHELA_HOME"')).output).toBe(",w,/java,,\n")
  })

  it("lets a command open its own output by name, and survives bytes that are not text", async () => {
    const { output } = await start().run(String.raw`printf 'a\377é\n' > /dev/stdout; echo b > /dev/stderr`)
    expect(output).toBe("a\ufffdé\n[stderr]\nb\n")
  })
}
