import { expect, it } from "vitest"
import { commands } from "../../src/cli/commands.ts"
import { cli } from "../support/cli.ts"

it.each([
  [["frobnicate"], "frobnicate"],
  [["run"], "PROMPT"],
  [["run", "--modle", "a/b", "hello"], "--modle"],
  [["run", "two", "words"], "quotes"],
  [["run", "hello", "--audience", "boss"], "public"],
  [["run", "hello", "--workspace", "nowhere"], "not a folder"],
  [["tools", "call", "file_read", "--input", "{"], "not JSON"],
])("%j is bad usage, explained on stderr", async (args, cause) => {
  expect(await cli().run(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) })
})

it("every command has help", async () => {
  const { run } = cli()
  for (const name of Object.keys(commands)) {
    expect(await run(name, "--help")).toMatchObject({ code: 0, stdout: expect.stringContaining(`chela ${name}`) })
  }
})

it("takes options on either side of the arguments, and a switch swallows nothing", async () => {
  const { run } = cli({ files: { "a.txt": "text" } })
  const result = await run("tools", "call", "--json", "file_read", "--input", '{"path":"a.txt"}')
  expect(result.json()).toMatchObject({ success: true, output: "1\ttext", receipt: { tool: "file_read" } })
  expect((await run("tools", "call", "--yes", "yes")).stderr).toContain('no tool named "yes"')
})

it("exits 1 when the work fails, with the result still on stdout", async () => {
  const result = await cli().run("tools", "call", "file_read", "--input", '{"path":"none"}', "--json")
  expect([result.code, result.json().success]).toEqual([1, false])
})

it("lists tools in the documented shape", async () => {
  expect((await cli().run("tools", "list", "--json")).json()).toContainEqual({
    name: "shell",
    tier: 1,
    needs: ["Shell"],
    loaded: "core",
    status: "enabled",
    prompts: true,
  })
})

it("exits 130 when interrupted", async () => {
  const { start, call } = cli()
  const { child, done } = start(["tools", "call", "shell", "--yes", "--input", '{"command":"touch began; sleep 60"}'])
  await expect.poll(async () => (await call("file_list", {})).output, { timeout: 30_000 }).toContain("began")
  child.kill("SIGINT")
  expect((await done).code).toBe(130)
})
