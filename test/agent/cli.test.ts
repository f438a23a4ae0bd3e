import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, vi } from "vitest"
import { Agent, builtins, Chela } from "../../src/index.ts"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { modelServer, type Seen } from "../support/modelServer.ts"
import { answeredLater, untilShutdown } from "../support/parking.ts"

const isChild = ({ system }: Seen) => system.includes("You are a subagent")

/** Starts a child in the background, and then says how many notices it has had. */
const parent = ({ results, prompts }: Seen) =>
  [
    calling("tool_search", { query: "select:spawn_subagent" }),
    calling("spawn_subagent", { prompt: "Work.", background: true }),
  ][results.length] ??
  `Notices: ${
    prompts
      .join()
      .match(/Run run_\w+ \(subagent\): [\w ()]+/g)
      ?.map((each) => each.split(": ")[1])
      .join() ?? "none"
  }`

it("run waits for its children", async () => {
  let finish = (_: string) => {}
  const report = new Promise<string>((resolve) => (finish = resolve))
  const model = await modelServer((request) => {
    if (request.results.length === 2) finish("Found it.")
    return isChild(request) ? report : parent(request)
  })
  expect(await cli().run("run", "Go", ...model.flags())).toMatchObject({ code: 0, stdout: "Notices: completed\n" })
})

it("a child that kill -9 ended is reported as lost, once", async () => {
  const model = await modelServer((request) => (isChild(request) ? { events: [], hang: true } : parent(request)))
  const { start, run } = cli()
  const args = ["run", "Go", "--session", "s", ...model.flags()]
  const first = start(args)
  await vi.waitUntil(() => model.requests.some(isChild) && model.requests.length === 4, 30_000)
  first.child.kill("SIGKILL")
  await first.done
  const answers = [(await run(...args)).stdout, (await run(...args)).stdout]
  expect(answers).toEqual(Array(2).fill("Notices: failed (owner_restarted)\n"))
})

it("sessions approve resumes a parked call once, and leaves the next one parked", async () => {
  const append = (word: string) => calling("shell", { command: `touch ${word} && echo ${word} >> log` })
  const model = await modelServer([append("one"), append("two"), "Stopped."])
  const { run, home, workspace } = cli()
  const daemon = Layer.provide(Chela.runtime({ home, workspace, tools: [builtins.shell] }), answeredLater)
  const { id } = await Effect.runPromise(untilShutdown(Agent.run("Go", model.choice()), daemon))

  expect((await run("sessions", "parked")).stdout).toMatch(new RegExp(`${id}.*shell.*touch one`, "s"))
  expect(await run("sessions", "approve", id)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Another call"),
  })
  expect(await run("sessions", "approve", id)).toMatchObject({ code: 1, stderr: expect.stringContaining("expired") })
  const [next] = (await run("sessions", "parked", "--json")).json()
  expect(await run("sessions", "deny", next.id)).toMatchObject({ code: 0, stdout: "Stopped.\n" })
  expect(readFileSync(join(workspace, "log"), "utf8")).toBe("one\n")
})

it("run --schema prints the value, and refuses a bad file before it asks the model", async () => {
  const model = await modelServer([calling("structured_output", { total: 4 })])
  const files = {
    "good.json": '\uFEFF{"type":"object","required":["total"]}',
    "cut.json": '{"type":',
    "odd.json": '{"type":"whole"}',
  }
  const { run } = cli({ files })
  const withSchema = (file: string) => run("run", "Add", "--schema", file, ...model.flags())
  for (const file of ["cut.json", "odd.json", "none.json"]) expect((await withSchema(file)).code).toBe(2)
  expect(await withSchema("good.json")).toMatchObject({ code: 0, stdout: '{"total":4}\n' })
})

it("sessions usage shows the cost, and delete erases the session", async () => {
  const model = await modelServer([{ text: "Done.", usage: { input: 1000, output: 100 } }])
  const { run } = cli({
    config: '[models.settings."openai-compatible/scripted"]\nprice = { input = 10, output = 100 }',
  })
  await run("run", "Go", "--session", "s", ...model.flags())
  expect((await run("sessions", "usage", "s")).stdout).toMatch(/This session +1000 +0 +100 +\$0\.0200/)
  expect((await run("sessions", "delete", "s")).code).toBe(0)
  expect((await run("sessions", "show", "s")).code).toBe(1)
  expect((await run("audit", "verify")).code).toBe(0)
})
