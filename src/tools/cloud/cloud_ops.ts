import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Hcl } from "../../../services/Hcl.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions } from "../kit/actions.ts"
import { bullets, grouped, reading, readText, tally } from "../kit/text.ts"
import { analyseBill } from "./billing.ts"
import { type Resource, resourcesIn } from "./resources.ts"
import { findingsOf, pillars, ruleCount, severities } from "./rules.ts"
import { type Cloud, cloudOf, clouds, kindOf } from "./services.ts"

interface Readers {
  readonly workspace: Workspace["Type"]
  readonly hcl: Hcl["Type"]
}

const Source = Schema.Struct({
  path: Schema.optional(described(Text, "A file, or a folder of infrastructure files")),
  input: Schema.optional(described(Text, "The text itself, instead of a path")),
})
type Source = typeof Source.Type

const maxEntries = 5000

const textOf = ({ path, input }: Source, { workspace }: Readers): Effect.Effect<string, { readonly message: string }> =>
  path && !input ? readText(workspace, path) : input && !path ? Effect.succeed(input) : Tool.fail("Give path or input.")

const filesUnder = Effect.fnUntraced(function* (workspace: Workspace["Type"], root: string) {
  const [folders, files]: [Array<string>, Array<string>] = [[root.replace(/(.)\/+$/, "$1")], []]
  for (const folder of folders) {
    for (const { name, kind } of (yield* workspace.list(folder, { limit: Infinity })).entries) {
      if (kind === "folder" && !/^(\.|node_modules$)/.test(name)) folders.push(`${folder}/${name}`)
      if (kind === "file" && /(?<!-lock)\.(tf|ya?ml|json|template)$/.test(name))
        files.push(`${folder}/${name}`.replace(/^\.\//, ""))
    }
    if (folders.length + files.length > maxEntries)
      return yield* Tool.fail(`Over ${maxEntries} files and folders: choose a smaller folder.`)
  }
  return files
})

/** In a folder, a file that cannot be read is named in the report, and the rest are still reviewed. */
const survey = Effect.fnUntraced(function* (
  source: Source,
  readers: Readers,
  report: (found: ReadonlyArray<Resource>) => Partial<{ output: string; data: unknown }>,
) {
  const { workspace, hcl } = readers
  const read = (one: Source) =>
    Effect.flatMap(textOf(one, readers), (text) => resourcesIn(hcl, one.path ?? "input", text))
  const folder = source.path && !source.input && (yield* workspace.stat(source.path)).kind === "folder" && source.path
  const [unread, found] = folder
    ? yield* Effect.partition(yield* filesUnder(workspace, folder), (path) => read({ path }))
    : [[], [yield* read(source)]]
  const skipped =
    unread.length > 0
      ? `\n\nNot read:\n${bullets(
          unread.map(({ message }) => message),
          20,
        )}`
      : ""
  const resources = found.flat()
  if (resources.length === 0)
    return yield* Tool.fail(`No Terraform, Kubernetes or CloudFormation resource was found.${skipped}`)
  const { output, data } = report(resources)
  return { output: `${resources.length} resources. ${output}${skipped}`, data }
})

const review = (resources: ReadonlyArray<Resource>) =>
  resources.flatMap(findingsOf).toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity))

const listed = (findings: ReturnType<typeof review>) =>
  bullets(
    findings.map(
      ({ file, line, severity, resource, advice }) => `${file}:${line} [${severity}] ${resource}: ${advice}`,
    ),
  ) || "No findings."

const scope = `${ruleCount} rules were checked. Variables and modules are not resolved.`

const moveTo = (cloud: Cloud, type: string) => {
  const [from, kind] = [cloudOf(type), kindOf(type)]
  if (from === cloud) return "already there"
  if (from === undefined && /^[A-Z]\w+$/.test(type))
    return "Kubernetes, which moves as it is, but for storage and ingress classes"
  return from && kind ? `${kind[cloud]}: ${kind.move}` : "no known counterpart"
}

export default Tool.make({
  name: "cloud_ops",
  description:
    "Review Terraform, Kubernetes and CloudFormation files, plan a cloud migration, or break down a billing CSV.",
  ...actions<Readers>({
    review_iac: action(Source, {
      paths: reading,
      run: (source, readers) =>
        survey(source, readers, (resources) => {
          const findings = review(resources)
          return { output: `${scope}\n\n${listed(findings)}`, data: { findings } }
        }),
    }),
    architecture_review: action(Source, {
      paths: reading,
      run: (source, readers) =>
        survey(source, readers, (resources) => {
          const findings = review(resources)
          const parts = pillars.map((name) => `## ${name}\n${listed(findings.filter(({ pillar }) => pillar === name))}`)
          return { output: [scope, tally(resources, ({ type }) => type), ...parts].join("\n\n"), data: { findings } }
        }),
    }),
    assess_migration: action(
      Schema.Struct({ ...Source.fields, cloud: described(Schema.Literal(...clouds), "The target") }),
      {
        paths: reading,
        run: ({ cloud, ...source }, readers) =>
          survey(source, readers, (resources) => {
            const lines = grouped(resources, ({ type }) => type).map(
              ([type, all]) => `${type} ×${all.length} (${all[0].file}:${all[0].lineOf([])}) → ${moveTo(cloud, type)}`,
            )
            return { output: `On ${cloud}:\n\n${bullets(lines)}` }
          }),
      },
    ),
    cost_analysis: action(Source, {
      paths: reading,
      run: (source, readers) =>
        Effect.flatMap(textOf(source, readers), (text) => analyseBill(source.path ?? "input", text)),
    }),
  }),
  needs: [Hcl, Workspace],
  gates: [{ key: "cloud_ops.enabled" }],
  run: (call) => Effect.flatMap(Effect.all({ workspace: Workspace, hcl: Hcl }), call.run),
})
