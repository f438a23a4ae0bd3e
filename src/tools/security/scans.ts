import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Tool from "../../tool/Tool.ts"
import { maybe, MaybeText } from "../kit/api.ts"
import { firstIssue } from "../kit/firstIssue.ts"

export const severities = ["critical", "high", "medium", "low", "info", "unknown"] as const
type Severity = (typeof severities)[number]

export interface Finding {
  readonly id: string
  readonly severity: Severity
  readonly title: string
  readonly where: string
  readonly fix?: string | undefined
}

const synonyms = new Map(
  Object.entries({ moderate: "medium", warning: "medium", error: "high", note: "low", none: "info" }),
)

export const severityOf = (word = ""): Severity =>
  severities.find((each) => each === (synonyms.get(word.toLowerCase()) ?? word.toLowerCase())) ?? "unknown"

const byScore = (score: number): Severity =>
  score >= 9 ? "critical" : score >= 7 ? "high" : score >= 4 ? "medium" : "low"

const { Struct, String: Word, Number: Figure } = Schema
const many = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(item), { nullable: true, default: () => [] })
const atLine = (file: string, line: number | undefined) => (line ? `${file}:${line}` : file)

const Scored = maybe(Struct({ "security-severity": maybe(Schema.Union(Word, Figure)) }))
const Rules = Struct({
  rules: many(Struct({ id: Word, properties: Scored, defaultConfiguration: maybe(Struct({ level: MaybeText })) })),
})
const Location = Struct({
  artifactLocation: maybe(Struct({ uri: MaybeText })),
  region: maybe(Struct({ startLine: maybe(Figure) })),
})
const SarifResult = Struct({
  ruleId: MaybeText,
  ruleIndex: maybe(Figure),
  kind: MaybeText,
  level: MaybeText,
  properties: Scored,
  message: Struct({ text: MaybeText }),
  locations: many(Struct({ physicalLocation: maybe(Location) })),
  suppressions: many(Struct({ status: MaybeText })),
})
const Sarif = Struct({
  runs: Schema.Array(
    Struct({ tool: Struct({ driver: Rules, extensions: many(Rules) }), results: Schema.Array(SarifResult) }),
  ),
})

const fromSarif = ({ runs }: typeof Sarif.Type) =>
  runs.flatMap(({ tool, results }) => {
    const rules = new Map(
      [tool.driver, ...tool.extensions].flatMap((part) => part.rules.map((rule) => [rule.id, rule])),
    )
    const standing = results.filter(
      ({ kind = "fail", suppressions }) =>
        /fail|open|review/.test(kind) && !suppressions.some(({ status = "accepted" }) => status === "accepted"),
    )
    return standing.map((result): Finding => {
      const id = result.ruleId ?? tool.driver.rules[result.ruleIndex ?? -1]?.id ?? ""
      const rule = rules.get(id)
      const score = Number(result.properties?.["security-severity"] ?? rule?.properties?.["security-severity"])
      const place = result.locations[0]?.physicalLocation
      return {
        id,
        severity:
          score > 0 ? byScore(score) : severityOf(result.level ?? rule?.defaultConfiguration?.level ?? "warning"),
        title: result.message.text?.split("\n")[0] ?? "",
        where: atLine(place?.artifactLocation?.uri ?? "", place?.region?.startLine),
      }
    })
  })

const Titled = { Severity: Word, Title: MaybeText }
const Lined = { StartLine: maybe(Figure) }
const TrivyResult = Struct({
  Target: Word,
  Vulnerabilities: many(
    Struct({ ...Titled, VulnerabilityID: Word, PkgName: Word, InstalledVersion: MaybeText, FixedVersion: MaybeText }),
  ),
  Misconfigurations: many(
    Struct({ ...Titled, ID: Word, Status: MaybeText, Resolution: MaybeText, CauseMetadata: maybe(Struct(Lined)) }),
  ),
  Secrets: many(Struct({ ...Titled, ...Lined, RuleID: Word })),
})
const Trivy = Struct({ Results: many(TrivyResult) })

const fromTrivy = ({ Results }: typeof Trivy.Type) =>
  Results.flatMap(({ Target, Vulnerabilities, Misconfigurations, Secrets }) => {
    const finding = (
      { Severity, Title = "" }: Schema.Struct.Type<typeof Titled>,
      id: string,
      where: string,
      fix?: string,
    ): Finding => ({ id, severity: severityOf(Severity), title: Title, where, fix })
    return [
      ...Vulnerabilities.map((each) =>
        finding(
          each,
          each.VulnerabilityID,
          `${each.PkgName} ${each.InstalledVersion ?? ""} in ${Target}`,
          each.FixedVersion && `Upgrade to ${each.FixedVersion}`,
        ),
      ),
      ...Misconfigurations.filter(({ Status = "FAIL" }) => Status === "FAIL").map((each) =>
        finding(each, each.ID, atLine(Target, each.CauseMetadata?.StartLine), each.Resolution),
      ),
      ...Secrets.map((each) => finding(each, each.RuleID, atLine(Target, each.StartLine), "Revoke it")),
    ]
  })

const Vulnerable = Struct({
  via: Schema.Array(Schema.Union(Word, Struct({ title: Word, url: Word, severity: Word, range: Word }))),
  fixAvailable: Schema.Union(Schema.Boolean, Struct({ name: Word, version: Word })),
})
const NpmAudit = Struct({ vulnerabilities: Schema.Record({ key: Word, value: Vulnerable }) })

/** A name in `via` only points to another entry, which holds the advisory. */
const fromNpm = ({ vulnerabilities }: typeof NpmAudit.Type) =>
  Object.entries(vulnerabilities).flatMap(([name, { via, fixAvailable: fix }]) =>
    via
      .filter((each) => typeof each !== "string")
      .map(({ title, url, severity, range }): Finding => ({
        id: url.slice(url.lastIndexOf("/") + 1),
        severity: severityOf(severity),
        title,
        where: `${name} ${range}`,
        fix: typeof fix === "object" ? `Upgrade ${fix.name} to ${fix.version}` : fix ? "npm audit fix" : undefined,
      })),
  )

/** Worst first. */
export const findingsIn = Effect.fnUntraced(
  function* (text: string) {
    const json = yield* Schema.decode(Schema.parseJson())(text)
    const read = <A, I>(marker: string, schema: Schema.Schema<A, I>, convert: (scan: A) => ReadonlyArray<Finding>) =>
      Predicate.hasProperty(json, marker) ? Effect.map(Schema.decodeUnknown(schema)(json), convert) : undefined
    const findings = yield* (
      read("runs", Sarif, fromSarif) ??
      read("SchemaVersion", Trivy, fromTrivy) ??
      read("auditReportVersion", NpmAudit, fromNpm) ??
      Tool.fail("This is not SARIF, Trivy JSON or the output of npm audit --json.")
    )
    return findings.toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity))
  },
  Effect.catchTag("ParseError", (error) => Tool.fail(`The scan cannot be read: ${firstIssue(error)}`)),
)
