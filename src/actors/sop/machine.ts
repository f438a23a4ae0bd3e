import * as Either from "effect/Either"
import type { SopConfig } from "../../../services/config/sop.ts"
import {
  outputsOf,
  type Sop,
  type SopMode,
  type SopRecord,
  type SopRun,
  type SopStep,
  stepOf,
  type StepResult,
} from "../../../services/Sop.ts"
import { holds } from "../../../services/SopCondition.ts"
import { checkOf } from "../../tool/jsonSchema.ts"

/** All that a transition depends on besides the run. */
export interface Moment {
  readonly config: SopConfig
  readonly now: number
}

const cachedChecks = 200
const checks = new Map<string, ReturnType<typeof checkOf>>()

/** Compiling a schema takes milliseconds, and a run is read afresh for each step. */
export const compiled = (schema: NonNullable<SopStep["input"]>): ReturnType<typeof checkOf> => {
  const key = JSON.stringify(schema)
  const check = checks.get(key) ?? checkOf(schema, "model")
  if (checks.size >= cachedChecks) checks.clear()
  checks.set(key, check)
  return check
}

export const misfit = (schema: SopStep["input"], value: unknown): string | undefined =>
  schema && Either.match(compiled(schema), { onLeft: (fault) => fault, onRight: (check) => check(value) })

/** JSON, with or without a code fence, or else the text itself. */
export const valueIn = (text: string): unknown =>
  Either.getOrElse(
    Either.try((): unknown => JSON.parse(text.trim().replace(/^```\w*\n([^]*)```$/, "$1"))),
    () => text,
  )

export const isCheckpoint = ({ kind, capability }: SopStep): boolean =>
  kind === "checkpoint" || capability === "approval.wait"

const gatesIn = (mode: SopMode | undefined, { priority }: Sop, { number }: SopStep) =>
  mode === "step_by_step" ||
  (mode === "priority_based" && (priority === "high" || priority === "critical")) ||
  ((mode === "supervised" || mode === "priority_based") && number === 1)

/** A step's own mode can add a gate, but never take away the procedure's. */
export const isGated = (sop: Sop, step: SopStep): boolean =>
  isCheckpoint(step) ||
  step.requiresConfirmation === true ||
  step.policy !== undefined ||
  gatesIn(sop.mode, sop, step) ||
  gatesIn(step.mode, sop, step)

export const recorded = (run: SopRun, at: number, record: Omit<SopRecord, "at" | "step">): SopRun => ({
  ...run,
  history: [...run.history, { at, step: run.step, ...record }],
})

export const ended = (run: SopRun, now: number, state: SopRun["state"], error?: string): SopRun => ({
  ...run,
  state,
  error,
  endedAt: now,
  holder: undefined,
})

export const enter = (
  before: SopRun,
  number: number,
  { config, now }: Moment,
  { retries = 0, isCleared = false } = {},
): SopRun => {
  if (number > before.sop.steps.length) return ended(before, now, "completed")
  const run: SopRun = {
    ...before,
    step: number,
    visit: before.visit + 1,
    retries,
    approvedBy: [],
    holder: undefined,
    crashes: undefined,
    told: undefined,
  }
  const step = stepOf(run)
  const fail = (why: string) => ended(run, now, "failed", `Step ${number} ${why}`)

  const visits = run.history.filter(
    (each) => each.step === number && ["completed", "failed", "skipped"].includes(each.event),
  )
  if (visits.length >= config.max_step_visits) return fail(`was already run ${visits.length} times.`)
  const outputs = outputsOf(run)
  const unmet = step.dependsOn?.find((each) => !(each in outputs))
  if (unmet !== undefined) return fail(`depends on step ${unmet}, which has not completed.`)
  const fault = misfit(step.input, run.piped)
  if (fault !== undefined) return fail(`cannot take its input: ${fault}`)

  if (isCleared || !isGated(run.sop, step)) return { ...run, state: "running" }
  return recorded({ ...run, state: isCheckpoint(step) ? "paused_checkpoint" : "waiting_approval" }, now, {
    event: "gated",
  })
}

const successorOf = (run: SopRun) => {
  const step = stepOf(run)
  const data = { steps: outputsOf(run) }
  const following = step.terminal ? Infinity : step.number + 1
  if (!holds(step.when ?? "", data)) return following
  if (step.switch?.length) return step.switch.find(({ when }) => holds(when, data))?.goto ?? Infinity
  return step.next ?? following
}

/** Records the present step's result and moves on, as one change. */
export const finish = (before: SopRun, given: StepResult, moment: Moment): SopRun => {
  const { number, output: schema, onFailure = {} } = stepOf(before)
  const fault = given.status === "completed" ? misfit(schema, given.output) : undefined
  const { status, output }: StepResult =
    fault === undefined ? given : { status: "failed", output: `Its output does not fit the schema: ${fault}` }
  const piped = status === "completed" ? output : before.piped
  const run = recorded({ ...before, piped }, moment.now, { event: status, output })

  if (status !== "failed") return enter(run, successorOf(run), moment)
  if (onFailure.goto !== undefined) return enter(run, onFailure.goto, moment)
  const mayRetry = run.retries < Math.min(onFailure.retry ?? 0, moment.config.max_step_retries)
  if (mayRetry) return enter(run, number, moment, { retries: run.retries + 1 })
  return ended(
    run,
    moment.now,
    "failed",
    `Step ${number} failed. ${typeof output === "string" ? output : JSON.stringify(output)}`,
  )
}
