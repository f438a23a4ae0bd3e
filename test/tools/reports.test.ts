import { execFileSync } from "node:child_process"
import { appendFileSync } from "node:fs"
import { expect, it } from "vitest"
import { GitError } from "../../services/Git.ts"
import { mockGitHistory } from "../../src/testing.ts"
import projectIntel from "../../src/tools/reports/project_intel.ts"
import reportTemplate from "../../src/tools/reports/report_template.ts"
import { templates } from "../../src/tools/reports/templates.ts"
import { cli } from "../support/cli.ts"
import { bench } from "./support.ts"

const subjects = ["Add the cart", "Fix cart total", "fix: cart tax", "Fix cart rounding", "chore: tidy"]
const date = (index: number) => `2026-03-0${index + 1}T12:00:00Z`
const history = mockGitHistory(
  subjects
    .map((subject, i) => ({
      subject,
      hash: `h${i}`,
      author: "Ann",
      date: date(i),
      files: [{ path: "cart é.ts", lines: 30 }],
    }))
    .toReversed(),
)
const range = { since: "2026-03-02", until: "2026-03-05" }
const cases = [
  [
    { action: "status_report", ...range, language: "de", blocked: ["Review"] },
    /^# Wochenstatus.*Fix cart total \(\w+\)\n\n## Blockiert\n\n- Review$/s,
  ],
  [{ action: "sprint_summary", ...range }, /4 commits by 1 authors, 120 lines/],
  [
    { action: "risk_scan", ...range, deadlines: [{ name: "Beta", due: "2026-03-01" }] },
    /Beta was due.*cart é.ts needed 3 fixes/s,
  ],
  [{ action: "draft_update", ...range, project_name: "Shop", audience: "client" }, /Changes:\n- Fix cart rounding\n/],
  [
    { action: "effort_estimate", tasks: ["Taxes for Spain", "Zebras"] },
    /Spain: S, about 30 lines.*cart tax.*Zebras: no past commit/s,
  ],
] as const

it.each(cases)("project_intel %j", async (input, expected) => {
  const call = () => bench().callWith(history.layer, projectIntel, input)
  expect((await call()).output).toMatch(expected)
  history.fail("commits", new GitError({ message: "Not a repository" }))
  expect((await call()).error).toBe("Not a repository")
})

it("project_intel gives the same from a real repository", async () => {
  const { workspace: cwd, env, call } = cli({ config: "[project_intel]\nenabled = true" })
  const git = (args: Array<string>, more = {}) =>
    execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=a@a.test", ...args], {
      cwd,
      env: { ...env, ...more },
    })
  git(["init", "-q"])
  for (const [index, subject] of subjects.entries()) {
    appendFileSync(`${cwd}/cart é.ts`, "line\n".repeat(30))
    git(["add", "."])
    git(["commit", "-qm", subject], { GIT_COMMITTER_DATE: date(index) })
  }
  for (const [input, expected] of cases.slice(1, 3))
    expect((await call("project_intel", input)).output).toMatch(expected)
})

it.each(Object.entries(templates))("report_template renders %s in four languages", async (template, sections) => {
  const variables = Object.fromEntries(sections.map((name) => [name, `{{${name}}} $&`]))
  const reports = await Promise.all(
    ["en", "de", "fr", "it"].map((language) => bench().call(reportTemplate, { template, variables, language })),
  )
  expect(new Set(reports.map(({ output }) => output.split("\n")[0])).size).toBe(4)
  for (const { output } of reports) expect(output.match(/^\{\{\w+\}\} \$&$/gm)).toEqual(Object.values(variables))
  expect((await bench().call(reportTemplate, { template, variables: { typo: "x" } })).error).toContain(
    "no place for typo",
  )
})
