import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SopEngine } from "../../../services/SopEngine.ts"
import type { SopRun } from "../../../services/Sop.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { gates, reportOf, summaryOf } from "./shared.ts"

const countsByState = (runs: ReadonlyArray<SopRun>) => {
  const counts: Record<string, number> = {}
  for (const { state } of runs) counts[state] = (counts[state] ?? 0) + 1
  return counts
}

export default Tool.make({
  name: "sop_status",
  description: "Show one run with its present step, a procedure's latest runs, or with no arguments the active runs.",
  input: Schema.Struct({
    run_id: Schema.optional(Text),
    sop_name: Schema.optional(Text),
    include_metrics: Schema.optional(Schema.Boolean),
    include_gate_status: Schema.optional(Schema.Boolean),
  }),
  needs: [SopEngine],
  gates,
  readOnly: true,
  repeatable: true,
  run: ({ run_id, sop_name, include_metrics, include_gate_status }) =>
    Effect.gen(function* () {
      const engine = yield* SopEngine
      const one = run_id === undefined ? undefined : yield* engine.run(run_id)
      const latest = yield* engine.runs(one?.sop.name ?? sop_name)
      const shown = one ? [one] : latest.filter(({ endedAt }) => sop_name !== undefined || endedAt === undefined)
      const extras = {
        ...(include_metrics && { metrics: countsByState(latest) }),
        ...(include_gate_status && {
          gates: shown.flatMap(({ id, history }) =>
            history
              .filter(({ event }) => event === "gated" || event === "approved")
              .map((each) => ({ run_id: id, ...each })),
          ),
        }),
      }
      if (!one) return { data: { runs: shown.map(summaryOf), ...extras } }
      const { output, data } = reportOf(one)
      const more = Object.keys(extras).length > 0 ? `\n${JSON.stringify(extras)}` : ""
      return { output: output + more, data: { ...data, ...extras, history: one.history } }
    }),
})
