import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { SopError } from "../../services/Sop.ts"
import { StoreError } from "../../services/StoreError.ts"
import { builtins } from "../../src/index.ts"
import * as Mocks from "../../src/testing.ts"
import { procedure } from "../sop/fixtures.ts"
import { bench, caller } from "./support.ts"

const full = new StoreError({ message: "The disk is full." })
const failed = `! ${full.message}`

it.each([
  ["create", "cancel", { expression: "0 9 * * *" }],
  ["add", "remove", { delay: "30m" }],
  ["once", "cancel", { run_at: "2099-01-01T09:00:00Z" }],
])("schedule %s makes one that is paused, resumed and ended by %s", async (action, ending, timing) => {
  const { layer } = Mocks.mockScheduler()
  const call = caller(layer)(builtins.schedule)
  const listed = async (input: object) => (await bench().callWith(layer, builtins.schedule, input)).data
  expect(await call({ action, command: "date" })).toContain("! Give a command, and one of")
  await call({ action, command: "date", ...timing })
  const [{ id }] = JSON.parse(JSON.stringify(await listed({ action: "list" })))
  for (const [change, state] of [
    ["pause", "paused"],
    ["resume", "active"],
  ]) {
    await call({ action: change, id })
    expect(await listed({ action: "get", id })).toMatchObject([{ state }])
    expect(await call({ action: "get", id })).toContain("date")
  }
  expect(await call({ action: ending, id })).toContain("is removed.")
  expect(await call({ action: "list" })).toBe("There are no schedules.")
  for (const each of ["get", "pause", "resume", ending]) expect(await call({ action: each, id: "x" })).toMatch(/^! .*x/)
})

it("the cron tools change and remove a schedule, and report an unknown one and a failed store", async () => {
  const scheduler = Mocks.mockScheduler()
  const using = caller(scheduler.layer)
  await using(builtins.cron_add)({ name: "a", prompt: "Go", schedule: { kind: "cron", expr: "0 9 * * *" } })
  await using(builtins.cron_update)({ job_id: "a", patch: { name: "b", enabled: false } })
  expect(await using(builtins.cron_list)({})).toMatch(/\bb\b.*paused/s)
  expect(await using(builtins.cron_update)({ job_id: "gone", patch: {} })).toMatch(/^! .*gone/)
  expect(await using(builtins.cron_remove)({ job_id: "gone" })).toMatch(/^! .*gone/)
  scheduler.fail("list", full, 2)
  expect([await using(builtins.cron_list)({}), await using(builtins.schedule)({ action: "list" })]).toEqual([
    failed,
    failed,
  ])
  expect(await using(builtins.cron_remove)({ job_id: "b" })).toBe("b is removed.")
})

it("webhooks are set, listed and deleted, and their secret is never shown", async () => {
  const webhooks = Mocks.mockWebhooks()
  const using = caller(webhooks.layer)
  const set = (name: string) => using(builtins.set_webhook)({ name, prompt: "Go", secret: "a-long-enough-secret" })
  const said = [await set("deploys"), await using(builtins.list_webhooks)({})]
  for (const text of said) expect(text).toMatch(/^(?!!|.*long-enough).*deploys/s)
  expect(await set("Not kebab")).toMatch(/^! /)
  expect(await using(builtins.delete_webhook)({ name: "deploys" })).toBe("deploys is deleted.")
  expect(await using(builtins.delete_webhook)({ name: "deploys" })).toMatch(/^! .*deploys/)
  expect(await using(builtins.list_webhooks)({})).toBe("There are no webhooks.")
  webhooks.fail("list", full)
  expect(await using(builtins.list_webhooks)({})).toBe(failed)
})

it("a procedure is run to its end, captured as a proposal and applied", async () => {
  const seed = procedure("1. **Look** at it")
  const [name = ""] = Object.keys(seed)
  const [workshop, engine] = [Mocks.mockSopWorkshop(seed), Mocks.mockSopEngine(seed)]
  const using = caller(Layer.merge(workshop.layer, engine.layer))
  const shop = using(builtins.sop_workshop)
  const [, run_id] = /^Run (\S+) .*Look/s.exec(await using(builtins.sop_execute)({ name })) ?? []
  expect(await shop({ action: "capture_run", source_run_id: run_id })).toMatch(/^! .*not completed/)
  expect(await using(builtins.sop_advance)({ run_id, status: "completed", output: "Fine" })).toContain("is completed")
  const { id } = JSON.parse(await shop({ action: "capture_run", source_run_id: run_id }))
  expect(JSON.parse(await shop({ action: "apply", id }))).toMatchObject({ name: `${name}-captured`, status: "applied" })

  expect(await shop({ action: "apply", id: "x" })).toMatch(/^! .*no proposal/)
  expect(await shop({ action: "propose" })).toBe("! propose needs sop_name and procedure_markdown.")
  expect(await using(builtins.sop_execute)({ name: "gone" })).toMatch(/^! .*gone/)
  expect(await using(builtins.sop_status)({ run_id: "gone" })).toMatch(/^! .*gone/)
  workshop.fail("proposals", full)
  engine.fail("library", new SopError({ message: full.message }))
  expect([await shop({ action: "list" }), await using(builtins.sop_list)({})]).toEqual([failed, failed])
})

it("security_ops gives a playbook's step the alert's field, through the pipeline", async () => {
  const tools = Mocks.mockToolCalls([builtins.calculator])
  const steps = [{ description: "Count", tool: "calculator", args: { expression: "{{alert.sum}}" } }]
  const run = caller(tools.layer, { config: { security_ops: { playbooks: { count: { steps } } } } })(
    builtins.security_ops,
  )
  expect(await run({ action: "run_playbook", playbook: "count", step: 0, alert: { sum: "6 * 7" } })).toMatch(
    /^(?!!).*42/s,
  )
})
