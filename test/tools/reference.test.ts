import * as Arr from "effect/Array"
import * as Predicate from "effect/Predicate"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { builtins } from "../../src/index.ts"

const page = new URL("../../docs/tools.md", import.meta.url)
const specs = Object.values(builtins).map(({ spec }) => spec)
const [prose = ""] = readFileSync(page, "utf8").split(/\n(?=## Family: )/)

const code = (text: unknown) => `\`${String(text)}\``
const fieldsOf = (schema: unknown) => (Predicate.isRecord(schema) ? schema : {})

const typeOf = (schema: unknown): string => {
  const { type = "any", enum: values, anyOf, items, properties, minimum, maximum } = fieldsOf(schema)
  const keys = Object.keys(fieldsOf(properties))
  if (Array.isArray(values)) return values.map(code).join(", ")
  if (Array.isArray(anyOf)) return anyOf.map(typeOf).join(" or ")
  if (items) return `list of ${typeOf(items)}`
  if (keys.length > 0) return `{ ${keys.join(", ")} }`
  return [type, minimum !== undefined && `from ${Number(minimum)}`, maximum !== undefined && `to ${Number(maximum)}`]
    .filter(Boolean)
    .join(" ")
}

const parametersOf = ({ parameters: { properties, required } }: ToolSpec) => {
  const rows = Object.entries(fieldsOf(properties)).map(([name, schema]) => {
    const { description } = fieldsOf(schema)
    const cells = [
      code(name) + (Array.isArray(required) && required.includes(name) ? " *" : ""),
      typeOf(schema),
      Predicate.isString(description) ? description : "",
    ]
    return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |\n`
  })
  return rows.length > 0 ? `\n| Parameter | Type | Meaning |\n| --- | --- | --- |\n${rows.join("")}` : ""
}

const entryOf = (spec: ToolSpec) => {
  const facts = [
    `Tier ${spec.tier}`,
    `Needs ${spec.needs.map(code).join(", ") || "nothing"}`,
    spec.traits.readOnly === true && "Only reads",
    spec.asks && "May ask",
    ...(spec.gates ?? []).map(({ key, byDefault }) => `${byDefault ? "Turned off" : "Turned on"} by ${code(key)}`),
    ...(spec.prerequisites ?? []).map(
      (each) => `Requires ${"package" in each ? code(each.package) : each.programs.map(code).join(" or ")}`,
    ),
  ]
  return `\n### ${code(spec.name)}\n\n${spec.description}\n\n${facts.filter(Boolean).join(". ")}.\n${parametersOf(spec)}`
}

it("docs/tools.md describes every tool; `npm run docs:tools` brings it up to date", async () => {
  const families = Object.entries(Arr.groupBy(specs, ({ family = "" }) => family))
  const sections = families.map(([family, tools]) => `\n## Family: ${family}\n${tools.map(entryOf).join("")}`)
  await expect(prose + sections.join("")).toMatchFileSnapshot(page.pathname)
})

it("says what each tool that reaches an outside system was tested against", () => {
  const outside = new Set(["Http", "Exec", "Desktop", "Probe", "Mail", "Mcp", "Peers"])
  const integrations = specs.filter(({ reach }) => reach.some((name) => outside.has(name)))
  expect(integrations.map(({ name }) => name).filter((name) => !prose.includes(code(name)))).toEqual([])
})
