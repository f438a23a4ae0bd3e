import * as Either from "effect/Either"
import type { SopConfig } from "../../../services/config/sop.ts"
import type { Sop, SopFolder, SopStep } from "../../../services/Sop.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import { capabilities } from "./capabilities.ts"
import { compiled, isCheckpoint } from "./machine.ts"
import { covers } from "./scope.ts"

/** Where a run can go from a step, and on what. A step past the last is the end. */
export const routesFrom = (
  step: SopStep,
  { steps }: Sop,
): ReadonlyArray<{ readonly to: number; readonly on: string }> => {
  const end = steps.length + 1
  const following = step.terminal ? end : step.number + 1
  const { when = "", switch: ports = [], next = following, onFailure } = step
  const unmatched = ports.some((port) => port.when === "") ? [] : [{ to: end, on: "no match" }]
  const chosen =
    ports.length > 0
      ? [...ports.map(({ name, goto }) => ({ to: goto, on: name })), ...unmatched]
      : [{ to: next, on: when }]
  return [
    ...chosen,
    ...(when === "" ? [] : [{ to: following, on: "otherwise" }]),
    ...(onFailure?.goto === undefined ? [] : [{ to: onFailure.goto, on: "failure" }]),
  ]
}

const errorsOf = (step: SopStep, { steps }: Sop) => {
  const named = [
    step.next,
    step.onFailure?.goto,
    ...(step.dependsOn ?? []),
    ...(step.switch ?? []).map(({ goto }) => goto),
  ]
  const isRunnable = step.kind !== "capability" || isCheckpoint(step) || capabilities.has(step.capability ?? "")
  return [
    ...named.flatMap((number) => (number === undefined || steps[number - 1] ? [] : `there is no step ${number}.`)),
    ...[step.input, step.output].flatMap(
      (schema) => (schema && Either.getOrUndefined(Either.flip(compiled(schema)))) ?? [],
    ),
    ...(isRunnable ? [] : [`its capability must be one of approval.wait, ${[...capabilities.keys()].join(", ")}.`]),
  ]
}

const warningsOf = (step: SopStep, config: SopConfig, tools: ReadonlyArray<ToolSpec>) => [
  ...[...(step.allow ?? []), ...(step.deny ?? [])].flatMap((entry) =>
    tools.some((spec) => covers(entry, spec)) ? [] : `"${entry}" is no tool or group.`,
  ),
  ...(step.policy === undefined || Object.hasOwn(config.approval.policies, step.policy)
    ? []
    : [`nobody can clear its gate until "${step.policy}" is in sop.approval.policies.`]),
]

const unfed = new Set(["mqtt", "amqp", "peripheral", "calendar"])

/** Adds what can only be judged of a whole procedure, or of the whole library. */
export const validated = (folders: ReadonlyArray<SopFolder>, config: SopConfig, tools: ReadonlyArray<ToolSpec>) =>
  folders.map((folder): SopFolder => {
    const { name, sop } = folder
    if (sop === undefined) return folder
    const each = (judge: (step: SopStep) => ReadonlyArray<string>) =>
      sop.steps.flatMap((step) => judge(step).map((text) => `Step ${step.number}: ${text}`))
    const reached = new Set([1])
    for (const number of reached) {
      const step = sop.steps[number - 1]
      for (const { to } of step ? routesFrom(step, sop) : []) reached.add(to)
    }
    const twins = folders.some((other) => other !== folder && other.sop?.name === name)
    return {
      ...folder,
      errors: [
        ...folder.errors,
        ...each((step) => errorsOf(step, sop)),
        ...(twins ? ["Another folder has the same name in its SOP.toml."] : []),
      ],
      warnings: [
        ...folder.warnings,
        ...each((step) => [
          ...warningsOf(step, config, tools),
          ...(reached.has(step.number) ? [] : ["nothing leads to it."]),
        ]),
        ...sop.triggers.flatMap(({ type }) =>
          unfed.has(type) ? `Its ${type} trigger has no built-in source of events.` : [],
        ),
      ],
    }
  })
