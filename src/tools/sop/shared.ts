import { instructionOf, isAtGate, isForCaller, type SopRun, stepOf } from "../../../services/Sop.ts"
import type { Gate } from "../../../services/ToolSpec.ts"

export const gates: ReadonlyArray<Gate> = [{ key: "sop.sops_dir" }]

/** A call lasts for as long as the engine is working on the run's steps. */
export const timeoutMs = 6 * 60 * 60 * 1000

export const summaryOf = ({ id, sop, state, step, error, approvedBy }: SopRun) => ({
  run_id: id,
  sop: sop.name,
  state,
  step,
  error,
  approved_by: approvedBy,
})

const whatNow = (run: SopRun) => {
  const { number, title } = stepOf(run)
  if (isForCaller(run)) return `${instructionOf(run)}\nDo this step, then report it with sop_advance.`
  if (isAtGate(run))
    return `Step ${number} (${title}) needs approval first. A person gives it with: chela sop approve ${run.id}`
  if (run.state === "running")
    return `Step ${number} (${title}) is the engine's. If it has stopped: chela sop resume ${run.id}`
  return run.state === "completed" ? `Output: ${JSON.stringify(run.piped)}` : (run.error ?? "")
}

export const reportOf = (run: SopRun) => ({
  output: `Run ${run.id} of ${run.sop.name} is ${run.state}.\n${whatNow(run)}`.trim(),
  data: summaryOf(run),
})
