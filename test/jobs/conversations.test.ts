import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Undo } from "../../layers/undo/Undo.ts"
import { Agent, builtins, deleteSession } from "../../src/index.ts"
import shell from "../../src/tools/shell/shell.ts"
import { patiently, sleeper } from "../programs/processes.ts"
import { calling, scripted } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"
import { conversation, until } from "./calls.ts"

const inBackground = (command: string) => calling("shell", { command, background: true })

it.live("starts a new turn when a job ends", () => {
  const workspace = folder()
  const script = [inBackground("until [ -e go ]; do sleep 0.05; done; echo built"), "Started.", "It is built."]
  const { layer, requests } = scripted(script, { tools: [shell] })
  return Effect.gen(function* () {
    expect((yield* Agent.run("Build", { workspace, approvals: "yes" })).text).toBe("Started.")
    writeFileSync(join(workspace, "go"), "")
    yield* until(Effect.sync(() => requests.length === 3))
    expect(JSON.stringify(requests[2]?.messages.at(-1))).toMatch(/succeeded, exit code 0.*output\.log.*built/)
  }).pipe(Effect.provide(layer))
})

it.live("deletes a session's jobs, undo copies and folder with it, but no worktree", () => {
  const { command, isRunning } = sleeper()
  const [home, workspace] = [folder({ "sessions/s/a.txt": "a", "sessions/s/worktrees/w/b.txt": "b" }), folder()]
  const script = [inBackground(command), calling("file_write", { path: "a", content: "a" }), "Done."]
  const { layer } = scripted(script, { tools: [shell, builtins.file_write], home })
  return Effect.gen(function* () {
    const kept = (yield* Undo).undo({ of: { session: "s" }, changed: "refuse", dryRun: true })
    yield* Agent.run("Serve", { session: "s", workspace, approvals: "yes" })
    yield* until(Effect.sync(isRunning))
    expect([readdirSync(join(home, "jobs")).length, (yield* kept)?.files.length]).toEqual([1, 1])
    yield* deleteSession("s")
    expect([isRunning(), readdirSync(join(home, "jobs")), yield* kept]).toEqual([false, [], undefined])
    expect(readdirSync(join(home, "sessions/s"))).toEqual(["worktrees"])
  }).pipe(Effect.provide(layer))
})

it.live("reaps a job once its conversation is idle, but not during a long turn", () => {
  const { command, isRunning } = sleeper()
  const stillThere = () => String(isRunning())
  const script = [inBackground(command), calling("shell", { command: "sleep 3" }), stillThere]
  const { layer, requests } = scripted(script, { tools: [shell], config: { jobs: { idle_secs: 1 } } })
  const as = { session: "s", workspace: folder(), approvals: "yes" } as const
  return Effect.gen(function* () {
    expect((yield* Agent.run("Serve", as)).text).toBe("true")
    yield* until(Effect.map(conversation({ session: "s" }).check(), ({ output }) => output.includes("reaped")))
    expect([isRunning(), requests.length]).toEqual([false, 3])
  }).pipe(Effect.provide(layer))
})

it.each(["SIGKILL", "SIGINT"] as const)("tells the conversation once of a job lost to %s", async (signal) => {
  const { command, isRunning } = sleeper()
  const model = await modelServer([
    inBackground(`echo ran | tee -a ran.txt; ${command}`),
    { events: [], hang: true },
    "A",
    "B",
  ])
  const { start, run, workspace } = cli()
  const flags = ["--session", "s", "--yes", ...model.flags()]
  const first = start(["run", "Begin", ...flags])
  await expect.poll(() => isRunning() && model.requests.length === 2, patiently).toBe(true)
  first.child.kill(signal)
  await first.done
  await expect.poll(isRunning, patiently).toBe(false)

  for (const prompt of ["Go on", "Again"]) expect((await run("run", prompt, ...flags)).code).toBe(0)
  const told = (at: number) => model.requests[at]?.prompts.join("\n").match(/: lost [^]*?output\.log/g) ?? []
  expect([told(2).length, told(3).length]).toEqual([1, 1])
  expect(readFileSync(join(workspace, "ran.txt"), "utf8")).toBe("ran\n")
})

it("starts no job outside a conversation", async () => {
  const { call, home } = cli()
  expect((await call("shell", { command: "true", background: true }, "--yes")).error).toContain("Only a conversation")
  expect(existsSync(join(home, "jobs"))).toBe(false)
})
