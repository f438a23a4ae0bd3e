import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"
import { install, procedure } from "./fixtures.ts"

const draft =
  '1. Write\n- kind: capability\n- capability: llm.generate\n- with: { instruction = "Reply", echo = ["n"] }'
const review = "2. Review\n- kind: checkpoint"

it("has a draft written again from its first input, three times at most", { timeout: 90_000 }, async () => {
  const model = await modelServer(["One.", "Two.", "Three.", "Four."])
  const chela = cli({ config: modelConfig(model.baseUrl) })
  install(procedure(`${draft}\n${review}`, 'execution_mode = "supervised"'), chela.home)
  const { id } = (await chela.run("sop", "run", "p", "--payload", '{"n":7}', "--json")).json()
  const redraft = (guidance: string) => chela.run("sop", "redraft", id, guidance, "--json")
  expect((await redraft("Early")).stderr).toContain("not at a checkpoint")
  await chela.run("sop", "approve", id)
  expect((await redraft("Shorter")).json()).toMatchObject({ state: "paused_checkpoint", piped: { n: 7, text: "Two." } })
  await redraft("Warmer")
  expect(JSON.stringify(model.requests[2]?.body)).toMatch(/instructions: \{\\"n\\":7\}.*Two\..*- Shorter\\n- Warmer/)
  await redraft("Plainer")
  expect((await redraft("Again")).stderr).toContain("redrafted 3 times")
  expect((await chela.run("sop", "approve", id, "--json")).json()).toMatchObject({
    state: "completed",
    piped: { n: 7, text: "Four." },
  })
})

it("does no other kind of step again", { timeout: 60_000 }, async () => {
  const chela = cli()
  install(procedure(`1. Act\n- kind: capability\n- capability: noop\n${review}`), chela.home)
  const { id } = (await chela.run("sop", "run", "p", "--json")).json()
  const { code, stderr } = await chela.run("sop", "redraft", id, "Shorter")
  expect([code, stderr]).toEqual([1, expect.stringContaining("llm.generate")])
})
