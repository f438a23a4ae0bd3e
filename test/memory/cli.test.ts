import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"

it("moves memories to another home through export and import, with their dates", async () => {
  const [from, to] = [cli(), cli()]
  await from.run("memory", "store", "drink", "Café noir", "--category", "daily", "--owner", "ada")
  const exported = await from.run("memory", "export", "--owner", "ada")
  expect((await to.start(["memory", "import", "-"], `\ufeff${exported.stdout}`).done).code).toBe(0)
  const [{ id: _, ...original }] = exported.json()
  expect((await to.run("memory", "search", "cafe", "--json")).json()).toMatchObject([original])
})

it("imports nothing from a faulty file, and purges only with --yes", async () => {
  const { run } = cli({ files: { "bad.json": '[{"key":"a","content":"b"},{"key":"c"}]' } })
  expect(await run("memory", "import", "bad.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("1.content"),
  })
  await run("memory", "store", "k", "v")
  expect(await run("memory", "purge")).toMatchObject({ code: 1, stderr: expect.stringContaining("match: 1.") })
  expect((await run("memory", "purge", "--yes", "--json")).json()).toEqual({ count: 1 })
})
