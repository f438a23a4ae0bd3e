import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { ToolCalls } from "../../src/index.ts"
import securityOps from "../../src/tools/security/security_ops.ts"
import { cli } from "../support/cli.ts"
import { bench } from "./support.ts"

const place = [{ physicalLocation: { artifactLocation: { uri: "a.js" }, region: { startLine: 3 } } }]
const result = { ruleId: "sqli", level: "note", message: { text: "Injection" }, locations: place }
const driver = { rules: [{ id: "sqli", properties: { "security-severity": "9.8" } }] }
const sarif = {
  runs: [{ tool: { driver }, results: [result, { ...result, suppressions: [{}] }, { ...result, kind: "pass" }] }],
}
const Vulnerabilities = [
  {
    VulnerabilityID: "CVE-1",
    PkgName: "zlib",
    InstalledVersion: "1",
    FixedVersion: "2",
    Severity: "LOW",
    Title: "Overflow",
  },
]
const trivy = {
  SchemaVersion: 2,
  Results: [
    { Target: "app", Vulnerabilities, Secrets: [{ RuleID: "key", Severity: "HIGH", StartLine: 2, Title: "Key" }] },
  ],
}
const advisory = { title: "Pollution", url: "https://github.com/advisories/GHSA-1", severity: "moderate", range: "<2" }
const npm = {
  auditReportVersion: 2,
  vulnerabilities: { a: { via: [advisory], fixAvailable: true }, b: { via: ["a"], fixAvailable: false } },
}
const alerts = [
  { severity: "High", created_at: "2026-01-01T10:00:00Z", resolved_at: "2026-01-01T10:30:00Z" },
  { severity: "high" },
]

const unused = () => Effect.dieMessage("Only a playbook's step calls a tool")
const noCalls = Layer.succeed(ToolCalls, new Proxy({} as ToolCalls["Type"], { get: () => unused }))
const call = (input: object) =>
  bench({ files: { "scan.json": JSON.stringify(trivy) } }).callWith(noCalls, securityOps, input)
const parsing = (scan: unknown) => ({ action: "parse_vulnerability", scan_data: JSON.stringify(scan) })

it.each([
  [parsing(sarif), "1 findings: critical 1\n- [critical] sqli a.js:3: Injection"],
  [
    { action: "parse_vulnerability", path: "scan.json" },
    "[high] key app:2: Key → Revoke it\n- [low] CVE-1 zlib 1 in app: Overflow → Upgrade to 2",
  ],
  [parsing(npm), "1 findings: medium 1\n- [medium] GHSA-1 a <2: Pollution → npm audit fix"],
  [{ action: "triage_alert", alert: { title: "900 failed passwords over SSH" } }, '"playbooks":["brute_force"]'],
  [{ action: "list_playbooks" }, "malware_detected"],
  [{ action: "alert_stats", alerts }, "high 2\n- By category: none 2\n- Mean time to resolve: 30 minutes"],
  [
    { action: "generate_report", client_name: "Acme", period: "May", alerts, path: "scan.json" },
    "## Vulnerabilities\n\n2 findings",
  ],
])("security_ops answers case %#", async (input, says) => expect((await call(input)).output).toContain(says))

it.each([
  [parsing({ findings: [] }), "not SARIF"],
  [parsing({ runs: [{ tool: { driver: {} } }] }), "runs.0.results is missing"],
  [{ action: "triage_alert" }, "alert: is missing"],
  [{ action: "list_playbooks", step: 1 }, "does not belong"],
  [{ action: "alert_stats", alerts: [1] }, "alerts.0"],
  [{ action: "generate_report", client_name: "Acme", period: "May" }, "Give a scan"],
  [{ action: "run_playbook", playbook: "brute_force", step: 1 }, "Nothing was done"],
  [{ action: "run_playbook", playbook: "brute_force", step: 9 }, "no step 9"],
])("security_ops refuses %j", async (input, why) => expect((await call(input)).error).toContain(why))

it("runs a playbook's step through the pipeline, under approval", async () => {
  const config = `[security_ops]
enabled = true
playbooks.look.steps = [{ description = "Read the log", tool = "file_read", args = { path = "{{alert.log}}" } }]`
  const chela = cli({ config, files: { "auth.log": "denied" } })
  const run = (log: string, ...flags: Array<string>) =>
    chela.call("security_ops", { action: "run_playbook", playbook: "look", step: 0, alert: { log } }, ...flags)
  expect(await run("auth.log")).toMatchObject({ success: false, output: "" })
  expect(await run("auth.log", "--yes")).toMatchObject({ success: true, output: expect.stringContaining("denied") })
  expect((await run("gone.log", "--yes")).success).toBe(false)
})
