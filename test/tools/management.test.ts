import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { builtins } from "../../src/index.ts"
import * as Mocks from "../../src/testing.ts"
import { procedure } from "../sop/fixtures.ts"
import { cli } from "../support/cli.ts"
import { caller } from "./support.ts"

it("delegate lists, checks and cancels this conversation's runs, and no others", async () => {
  const agents = Mocks.mockAgents({ answer: () => undefined })
  agents.runs.set("mine", { id: "mine", parent: "test", agent: "a", state: "running", result: "" })
  agents.runs.set("theirs", { id: "theirs", parent: "other", agent: "a", state: "running", result: "" })
  const call = caller(agents.layer)(builtins.delegate)
  expect(await call({ action: "list_agents" })).toBe('{"agents":[],"rejected":[]}')
  expect(await call({ action: "list_results" })).toMatch(/^(?!.*theirs).*mine/s)
  expect(await call({ action: "check_result", task_id: "mine" })).toContain("running")
  expect(await call({ action: "cancel_task", task_id: "mine" })).toContain("cancelled")
  for (const action of ["check_result", "cancel_task", "await_sessions"]) {
    expect(await call({ action, task_id: "theirs" })).toMatch(/^! .*started no run/)
    expect(await call({ action })).toMatch(/^! .*needs task_id/)
  }
  expect(agents.runs.get("theirs")?.state).toBe("running")
})

it("model_switch shows the model, the providers and their models", async () => {
  const call = caller(Mocks.mockSessionModel().layer)(builtins.model_switch)
  expect(await call({ action: "get" })).toBe('{"model":"scripted/model"}')
  expect(await call({ action: "list_model_providers" })).toBe('{"providers":[{"name":"scripted","isReady":true}]}')
  expect(await call({ action: "list_models", model_provider: "scripted.default" })).toContain('["scripted/model"]')
  expect(await call({ action: "list_models", model_provider: "x" })).toBe('! There is no provider "x".')
  expect(await call({ action: "set" })).toBe("! set needs a model.")
})

it("schedules are changed, paused, shown and removed, and an unknown one is an error", async () => {
  const { call } = cli()
  const add = (name: string) => call("cron_add", { name, prompt: "Go", schedule: { kind: "cron", expr: "0 9 * * *" } })
  const shown = async (id: string) => (await call("schedule", { action: "get", id })).data?.[0]
  await Promise.all([add("a"), add("b")])
  await call("cron_update", { job_id: "a", patch: { name: "c", prompt: "Stop" } })
  expect((await call("cron_remove", { job_id: "c", keep_recurring: true })).output).toBe("c is paused.")
  expect(JSON.stringify(await shown("c"))).toContain('"Stop"')
  expect((await call("cron_remove", { job_id: "c" })).output).toBe("c is removed.")
  expect((await call("schedule", { action: "cancel", id: "b" })).output).toBe("b is removed.")
  expect((await call("cron_list", {})).output).toBe("There are no schedules.")
  const failures = await Promise.all([
    call("cron_update", { job_id: "nothing", patch: { enabled: true } }),
    call("cron_remove", { job_id: "nothing" }),
    ...["get", "cancel"].map((action) => call("schedule", { action, id: "nothing" })),
  ])
  for (const { error } of failures) expect(error).toContain("nothing")
})

it("skill_manage rewrites a skill and removes one of its files", async () => {
  const using = caller(Mocks.mockSkills().layer)
  const manage = (action: string, rest = {}) => using(builtins.skill_manage)({ action, name: "ship", ...rest })
  const read = () => using(builtins.read_skill)({ name: "ship" })
  const content = (body: string) => `---\nname: ship\ndescription: Ships\n---\n${body}`
  expect(await manage("edit", { content: content("New") })).toMatch(/^! /)
  await manage("create", { content: content("Old") })
  await manage("write_file", { file_path: "references/a.md", content: "A" })
  await manage("edit", { content: content("New") })
  expect(await read()).toMatch(/New.*references\/a\.md/s)
  expect(await manage("remove_file")).toBe("! remove_file needs a file path.")
  await manage("remove_file", { file_path: "references/a.md" })
  expect(await read()).toMatch(/^(?!.*references\/a\.md).*New/s)
})

it("sop_workshop lists, shows, rejects and quarantines proposals", async () => {
  const seed = procedure("1. A")
  const layer = Layer.merge(Mocks.mockSopWorkshop(seed).layer, Mocks.mockSopEngine(seed).layer)
  const call = caller(layer)(builtins.sop_workshop)
  for (const [action, status] of Object.entries({ reject: "rejected", quarantine: "quarantined" })) {
    const { id } = JSON.parse(await call({ action: "propose", sop_name: action, procedure_markdown: "## Steps\n1. B" }))
    expect(await call({ action: "inspect", id })).toContain("1. B")
    await call({ action, id, reason: "No" })
    expect(JSON.parse(await call({ action: "list", status }))).toMatchObject([{ id, status, reason: "No" }])
  }
  for (const action of ["inspect", "reject", "quarantine"])
    expect(await call({ action, id: "x" })).toMatch(/^! .*no proposal/)
})

it("data_management and model_routing_config report what the config says", async () => {
  const { call } = cli({ config: "[data_retention]\nenabled = true\nretention_days = 7\n" })
  expect((await call("data_management", { command: "retention_status" })).data).toMatchObject({ retention_days: 7 })
  expect((await call("model_routing_config", { action: "list_hints" })).data).toEqual([])
})
