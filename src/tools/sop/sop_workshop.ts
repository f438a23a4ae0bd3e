import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { SopProposal, SopRun, SopStep } from "../../../services/Sop.ts"
import { SopEngine } from "../../../services/SopEngine.ts"
import { SopWorkshop } from "../../../services/SopWorkshop.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates } from "./shared.ts"

const settled = { apply: "applied", reject: "rejected", quarantine: "quarantined" } as const

const summaryOf = (proposal: SopProposal) => ({
  ...Struct.pick(proposal, "id", "name", "description", "status", "reason"),
  replaces_existing: proposal.replaces !== undefined,
})

/** All that limits or defines a step. Its routes are left behind, since the draft is one straight path. */
const settingsOf = ({ sop }: SopRun, step: SopStep) =>
  Object.entries({
    kind: step.kind === "execute" ? undefined : step.kind,
    tools: step.tools?.join(", "),
    "allow-tools": step.allow?.join(", "),
    "deny-tools": step.deny?.join(", "),
    requires_confirmation: step.requiresConfirmation?.toString(),
    input: JSON.stringify(step.input),
    output: JSON.stringify(step.output),
    with: JSON.stringify(step.with),
    agent: step.agent ?? sop.agent,
    ...Struct.pick(step, "capability", "policy", "prompt", "edit"),
  }).flatMap(([key, value]: readonly [string, string | undefined]) => (value === undefined ? [] : `- ${key}: ${value}`))

/** The steps that a run completed, in order. Outputs are left out: they are one owner's, and the library is everyone's. */
const draftOf = (run: SopRun) => {
  const done = run.history.flatMap(({ event, step }) => (event === "completed" ? (run.sop.steps[step - 1] ?? []) : []))
  const gated = new Set(run.history.filter(({ event }) => event === "gated").map(({ step }) => step))
  const items = done.map((step, i) => {
    const settings = settingsOf(run, gated.has(step.number) ? { ...step, requiresConfirmation: true } : step)
    return [`${i + 1}. **${step.title}**`, ...step.body.split("\n").filter(Boolean), ...settings].join("\n    ")
  })
  return `## Steps\n\n${items.join("\n\n")}\n`
}

export default Tool.make({
  name: "sop_workshop",
  description:
    "Propose a procedure, from your own text or from the path of a completed run, and review or apply proposals.",
  input: Schema.Struct({
    action: Schema.Literal("propose", "capture_run", "list", "inspect", "apply", "reject", "quarantine"),
    id: Schema.optional(Text),
    status: Schema.optional(Schema.Literal("pending", ...Object.values(settled))),
    sop_name: Schema.optional(Text),
    description: Schema.optional(Schema.String),
    manifest_toml: Schema.optional(Text),
    procedure_markdown: Schema.optional(described(Text, "A numbered list under `## Steps`")),
    source_run_id: Schema.optional(Text),
    actor: Schema.optional(described(Schema.String, "Unused: the receipt says who acted")),
    reason: Schema.optional(Schema.String),
  }),
  needs: [SopWorkshop, SopEngine],
  gates: [...gates, { key: "sop.procedural_memory_enabled" }],
  readOnly: ({ action }) => action === "list" || action === "inspect",
  destructive: ({ action }) => action === "apply",
  consent: ({ action, id }) =>
    action === "apply"
      ? `It writes proposal ${id} into the procedures, and may replace one, gates and all.`
      : undefined,
  insists: true,
  run: ({
    action,
    id,
    sop_name: name,
    description = "",
    manifest_toml: toml,
    procedure_markdown: markdown,
    ...input
  }) =>
    Effect.gen(function* () {
      const workshop = yield* SopWorkshop
      if (action === "list") {
        return {
          data: (yield* workshop.proposals())
            .filter(({ status }) => status === (input.status ?? status))
            .map(summaryOf),
        }
      }
      if (action === "propose") {
        if (name === undefined || markdown === undefined)
          return yield* Tool.fail("propose needs sop_name and procedure_markdown.")
        return { data: summaryOf(yield* workshop.propose(name, description, { toml, markdown })) }
      }
      if (action === "capture_run") {
        if (input.source_run_id === undefined) return yield* Tool.fail("capture_run needs source_run_id.")
        const run = yield* (yield* SopEngine).run(input.source_run_id)
        if (run.state !== "completed") return yield* Tool.fail(`Run ${run.id} is ${run.state}, not completed.`)
        const files = { toml, markdown: draftOf(run) }
        return {
          data: summaryOf(
            yield* workshop.propose(name ?? `${run.sop.name}-captured`, description || run.sop.description, files),
          ),
        }
      }
      if (id === undefined) return yield* Tool.fail(`${action} needs id.`)
      if (action !== "inspect") return { data: summaryOf(yield* workshop.settle(id, settled[action], input.reason)) }
      const proposal = yield* workshop.inspect(id)
      return { data: { ...summaryOf(proposal), files: proposal.files, replaces: proposal.replaces } }
    }),
})
