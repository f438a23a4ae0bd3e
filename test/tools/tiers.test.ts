import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"

const table = readFileSync(new URL("tiers.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"))
  .map(([name = "", tier, , onByDefault]) => ({ name, tier: Number(tier), isDefault: onByDefault === "yes" }))

type Listing = ReadonlyArray<{ name: string; tier: number; status: string }>

const list = async (config: string, ...flags: Array<string>): Promise<Listing> =>
  (await cli({ config }).run("tools", "list", "--json", ...flags)).json()
const namesOf = (tools: ReadonlyArray<{ name: string }>) => tools.map(({ name }) => name).toSorted()

it("derives the tier that the table has for every tool", async () => {
  const derived = new Map((await list("", "--all")).map(({ name, tier }) => [name, tier]))
  expect(table).toHaveLength(93)
  expect(table.map(({ name }) => `${name} ${derived.get(name)}`)).toEqual(
    table.map(({ name, tier }) => `${name} ${tier}`),
  )
})

it("enables exactly the table's nine tier 3 defaults", async () => {
  const enabled = (await list("", "--all")).filter(({ tier, status }) => tier === 3 && status !== "disabled")
  expect(namesOf(enabled)).toEqual(namesOf(table.filter(({ isDefault }) => isDefault)))
  expect(enabled.map(({ status }) => status)).toEqual(Array(9).fill("enabled"))
  expect(namesOf((await list("")).filter(({ tier }) => tier === 3))).toEqual(namesOf(enabled))
})

it("leaves the core eleven, and the pager, with tools.optional = []", async () => {
  const core = table.filter(({ tier }) => tier === 1)
  expect(core).toHaveLength(11)
  expect(namesOf(await list("tools.optional = []"))).toEqual(namesOf([...core, { name: "tool_output_read" }]))
})
