import { describe, expect, it } from "vitest"
import { parseSteps } from "../../layers/sop/steps.ts"
import { holds } from "../../services/SopCondition.ts"
import { cli } from "../support/cli.ts"
import { install, procedure } from "./fixtures.ts"

describe("SOP.md", () => {
  const clean = "## Steps\n1. **Ship** — Send it.\n   - requires_confirmation: true\n   - deny-tools: shell, web\n"

  it.each([
    clean.replaceAll("\n", "\r\n"),
    clean.replace("## Steps", "## steps:").replace("1.", "1)").replace(" —", ":"),
    clean.replaceAll("   -", "\t*"),
    clean.replace("requires_confirmation: true", "**Requires confirmation:** Yes"),
    clean.replace("deny-tools: shell, web", "`deny_tools`: [`shell`, `web`]"),
  ])("keeps a gate and a scope however they are typed (%#)", (typed) => {
    expect(parseSteps(typed)).toEqual({
      steps: [
        {
          number: 1,
          title: "Ship",
          body: "Send it.",
          kind: "execute",
          requiresConfirmation: true,
          deny: ["shell", "web"],
        },
      ],
      errors: [],
      warnings: [],
    })
  })

  it("takes code, inner lists and prose for a step's text, and stops at the next section", () => {
    const body = "```\n2. no step\n- next: 9\n```\n1. inner\n- Output: a short summary"
    const { steps, errors } = parseSteps(
      `## Steps\n1. One\n${body.replace("1. inner", "   1. inner")}\n## Notes\n2. Other`,
    )
    expect([steps, errors]).toEqual([[{ number: 1, title: "One", kind: "execute", body }], []])
  })

  it("reads settings on the title's line, and a switch whose condition has a >", () => {
    const { steps } = parseSteps(
      "## Steps\n1. **Ok** - kind: checkpoint / policy: x\n- switch: big>$.steps.1.n > 5>2; rest>>3",
    )
    const ports = [
      { name: "big", when: "$.steps.1.n > 5", goto: 2 },
      { name: "rest", when: "", goto: 3 },
    ]
    expect(steps).toMatchObject([{ kind: "checkpoint", policy: "x", switch: ports }])
  })
})

it.each([
  ["$.a.1 >= 10", { a: [1, 10] }, true],
  ["$.n > 9", { n: "10" }, true],
  ["$.n > 9", { n: "unknown" }, false],
  ['$.on == "true"', { on: true }, true],
  ['$.s != "a > b"', { s: "a > b" }, false],
  ["$.gone != 1", {}, false],
  ["$.constructor != 1", {}, false],
  ["> 0", 1, true],
  ["!= 0", "text", false],
])("finds %s of %j to be %s", (condition, data, expected) => expect(holds(condition, data)).toBe(expected))

it("names each fault with its place, and draws a valid procedure", async () => {
  const { home, run } = cli()
  install(
    procedure("1. A\n- requires_confirmation: ture\n- next: 7\n- when: $.a > 1 && $.b > 1\n- allow-tools: shel"),
    home,
  )
  install({ q: { toml: '[sop]\nname = "q"\nexecution_mod = "step_by_step"', markdown: "## Steps\n1. A" } }, home)
  const { code, stdout } = await run("sop", "validate")
  expect(code).toBe(1)
  for (const fault of [
    "SOP.md:6: requires_confirmation",
    "no step 7",
    "SOP.md:8: when",
    '"shel"',
    "sop.execution_mod",
  ]) {
    expect(stdout).toContain(fault)
  }
  expect((await run("sop", "run", "p")).stderr).toContain("cannot run")

  install(procedure('1. Say "hi"\n- on_failure: goto:2\n- terminal: true\n2. Undo\n- kind: checkpoint'), home)
  expect((await run("sop", "graph", "p")).stdout.split(/\n */)).toEqual([
    "flowchart TD",
    's1["1. Say #34;hi#34;"]',
    "s1 --> done",
    's1 -->|"failure"| s2',
    's2{{"2. Undo"}}',
    "s2 --> done",
    "",
  ])
})
