import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Chela, Terminals } from "../../src/index.ts"
import { asCaller, mockTerminals } from "../../src/testing.ts"
import { pathWith } from "../coding/standIn.ts"
import { patiently, sleeper } from "../programs/processes.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { homeFolder } from "./homeFolder.ts"

const start = (tool: string, script: string, settings = "") => {
  const home = homeFolder()
  for (const name of [".claude", ".ssh"]) mkdirSync(join(home, name))
  for (const name of [".claude/settings.json", ".ssh/key"]) writeFileSync(join(home, name), "mine")
  const env = { HOME: home, PATH: pathWith("claude", script) }
  const chela = cli({ config: `[${tool}]\nenabled = true\n${settings}`, env })
  return { ...chela, userHome: home, ask: (prompt: string) => chela.call(tool, { prompt }, "--yes") }
}

it("lets a coding program keep its state, and change nothing else in the home", async () => {
  const script = "echo theirs | tee ~/.claude/history ~/.claude/settings.json ~/escaped; cat ~/.ssh/key"
  const { ask, call, userHome } = start("claude_code", script)
  expect((await ask("Go")).output).not.toContain("mine")
  await call("shell", { command: "echo shell > ~/.claude/history" }, "--yes")
  const read = (name: string) => readFileSync(join(userHome, name), "utf8")
  expect([read(".claude/history"), read(".claude/settings.json")]).toEqual(["theirs\n", "mine"])
  expect(existsSync(join(userHome, "escaped"))).toBe(false)
})

it("shows a coding program's sign-in to that program alone", async () => {
  const { ask, call, userHome } = start("claude_code", "cat ~/.claude/.credentials.json")
  writeFileSync(join(userHome, ".claude/.credentials.json"), "signed in")
  expect((await ask("Go")).output).toContain("signed in")
  const { output } = await call("shell", { command: "claude; echo ran" }, "--yes")
  expect([output.includes("ran"), output.includes("signed in")]).toEqual([true, false])
})

it("leaves a confined session in tmux for the user, until its time is up", async () => {
  const { command, isRunning } = sleeper()
  const script = `printf %s "$2" > task; cat ~/.ssh/key; tmux ls; echo ready; read -r line; echo "got $line"; ${command}`
  const { ask, workspace, home } = start("claude_code_runner", script, "session_ttl = 8")
  const prompt = `${"it's #{pane_id} $(touch x) 日本語\n".repeat(1000)};`
  const { attach } = (await ask(prompt)).data
  const tmux = (rest: string) => spawnSync("sh", ["-c", attach.replace(/attach$/, rest)], { encoding: "utf8" })
  const screen = () => tmux("capture-pane -p").stdout

  await expect.poll(screen, patiently).toContain("ready")
  tmux("send-keys hello Enter")
  await expect.poll(screen, patiently).toContain("got hello")
  expect(screen()).not.toMatch(/mine|chela-\w+: 1 windows/)
  expect(readFileSync(join(workspace, "task"), "utf8")).toBe(`Task: ${prompt}`)
  expect(readdirSync(join(home, "terminals"))).toHaveLength(1)
  await expect.poll(() => tmux("has-session").status === 0 || isRunning(), patiently).toBe(false)
})

it("says why a session ended as it began", async () => {
  const { error } = await start("claude_code_runner", "echo bad option; exit 2").ask("Go")
  expect(error).toMatch(/ended at once[^]*bad option/)
})

contract(
  "Terminals",
  { live: () => Layer.orDie(Chela.runtime({ home: folder() })), mock: () => mockTerminals(["cat"]).layer },
  (layer) => {
    it.live("opens a program that is installed, and no other", () =>
      Effect.gen(function* () {
        const { open } = yield* Terminals
        const request = { ownFiles: { writable: [], readOnly: [] }, lifetimeSecs: 4 }
        expect((yield* open({ ...request, argv: ["cat"] })).attach).toMatch(/^tmux -S '.+' attach$/)
        expect((yield* Effect.flip(open({ ...request, argv: ["no-such-program"] }))).message).toContain("not installed")
      }).pipe((test) => asCaller(test, { workspace: folder() }), Effect.provide(layer())),
    )
  },
)
