import * as Arr from "effect/Array"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { type KeyReference, reference } from "../../layers/config/reference.ts"

const page = new URL("../../docs/config.md", import.meta.url)

/** A table's defaults stand with its own keys. */
const defaultOf = ({ default: value }: KeyReference) =>
  value === undefined || (typeof value === "object" && !Array.isArray(value)) ? "" : `\`${JSON.stringify(value)}\``

const rowOf = (row: KeyReference) => {
  const cells = [`\`${row.key.replace(/^[^.]+\./, "")}\``, row.type, defaultOf(row), row.description]
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`
}

it("docs/config.md lists every key; `npm run docs:config` brings it up to date", async () => {
  const sections = Object.entries(Arr.groupBy(reference(), ({ key }) => key.split(".")[0] ?? "")).map(
    ([name, rows]) =>
      `\n### \`[${name}]\`\n\n| Key | Type | Default | Meaning |\n| --- | --- | --- | --- |\n${rows.map(rowOf).join("")}`,
  )
  const [prose] = readFileSync(page, "utf8").split(/\n(?=### `\[)/)
  await expect(prose + sections.join("")).toMatchFileSnapshot(page.pathname)
})

it("knows the type of every key", () => {
  expect(reference().filter(({ type }) => type.includes("any value"))).toEqual([])
})
