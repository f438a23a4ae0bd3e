import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { dayMs } from "../../../services/calendar.ts"
import { currentCaller } from "../../../services/Caller.ts"
import { limitsOf } from "../../../services/config/agent.ts"
import { pipelineConfig } from "../../../services/config/pipeline.ts"
import { type CallOutcome, type CallRequest, ToolCalls } from "../../../services/ToolCalls.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const Step = Schema.Struct({
  tool: Text,
  args: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
})
type Step = typeof Step.Type

const reference = /\{\{ *step\[(\d+)\]\.result *\}\}/g
/** Left as it is, a misspelt reference would be saved or sent in place of the result. */
const misspelt = /\{\{ *steps?\[-?\d+\][\w.]* *\}\}/i

/** A result goes in as text, once: it can neither add an argument nor bring in another result. */
const filledIn = (value: unknown, outputs: ReadonlyArray<string>): unknown => {
  if (typeof value === "string") return value.replaceAll(reference, (_, index: string) => outputs[Number(index)] ?? "")
  if (Array.isArray(value)) return value.map((item) => filledIn(item, outputs))
  if (!Predicate.isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filledIn(item, outputs)]))
}

/** Nothing runs unless every step could. */
const check = Effect.fnUntraced(function* (steps: ReadonlyArray<Step>, parallel: boolean) {
  const { max_steps, allowed_tools } = pipelineConfig.of((yield* currentCaller).generation)
  if (steps.length === 0 || steps.length > max_steps) return yield* Tool.fail(`Give 1 to ${max_steps} steps.`)
  const { shown, deferred } = yield* (yield* ToolCalls).offer()
  for (const [index, { tool, args = {} }] of steps.entries()) {
    const spec = [...shown, ...deferred].find(({ name }) => name === tool)
    if (!spec || spec.needs.includes("ToolCalls") || allowed_tools?.includes(tool) === false) {
      return yield* Tool.fail(`Step ${index}: ${JSON.stringify(tool)} is not available in a pipeline. Nothing ran.`)
    }
    const early = [...JSON.stringify(args).matchAll(reference)].find(([, from]) => parallel || Number(from) >= index)
    if (early) return yield* Tool.fail(`Step ${index}: ${early[0]} is not there yet when it runs. Nothing ran.`)
    const [wrong] = misspelt.exec(JSON.stringify(args).replaceAll(reference, "")) ?? []
    if (wrong) return yield* Tool.fail(`Step ${index}: write ${wrong} as {{step[N].result}}. Nothing ran.`)
  }
  return undefined
})

export default Tool.make({
  name: "execute_pipeline",
  description: "Chain several tool calls in one go, passing the output of one step to the next.",
  input: Schema.Struct({
    steps: described(Schema.Array(Step), "A string in args may hold {{step[N].result}}, with N from 0"),
    parallel: Schema.optional(Schema.Boolean),
    result: Schema.optional(Schema.Literal("all", "last")),
  }),
  needs: [ToolCalls],
  gates: [{ key: "pipeline.enabled" }],
  // Each step has its own deadline, and may wait for a person.
  timeoutMs: dayMs,
  run: ({ steps, parallel = false, result = "all" }) =>
    Effect.gen(function* () {
      yield* check(steps, parallel)
      const toolCalls = yield* ToolCalls
      const caller = yield* currentCaller
      const done: Array<CallOutcome> = []
      const request = ({ tool, args = {} }: Step, index: number): CallRequest => {
        const value = filledIn(
          args,
          done.map(({ output }) => output),
        )
        return { id: `${caller.callId}.${index}`, name: tool, input: { value }, origin: "pipeline", whole: true }
      }
      if (parallel) {
        const requests = steps.map(request)
        const isSafe = yield* Effect.every(requests, (each) => toolCalls.isConcurrent(each))
        const concurrency = isSafe ? limitsOf(caller).max_parallel_calls : 1
        done.push(...(yield* Effect.forEach(requests, (each) => toolCalls.call(each), { concurrency })))
      } else {
        for (const [index, step] of steps.entries()) {
          if (done.every(({ success }) => success)) done.push(yield* toolCalls.call(request(step, index)))
        }
      }

      const results = done.map(({ success, output, error }, index) => ({
        index,
        tool: steps[index]?.tool,
        success,
        output,
        error,
      }))
      const failed = results.find(({ success }) => !success)
      const sections = results.map(({ index, tool, output, error }) =>
        [`[${index}] ${tool}`, output, error].filter(Boolean).join("\n"),
      )
      return {
        output: result === "last" && !failed ? (done.at(-1)?.output ?? "") : sections.join("\n\n"),
        error:
          failed &&
          `Step ${failed.index} failed, and ${steps.length - done.length} later steps did not run. The others' effects stand.`,
        data: { steps: results.map(({ output: _, ...rest }) => rest) },
      }
    }),
})
