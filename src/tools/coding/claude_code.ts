import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { claudeCodeConfig } from "../../../services/config/coding.ts"
import { type Finished, succeeded } from "../../../services/Process.ts"
import { described } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"
import { declared, handOver, needs, taskFields } from "./handOver.ts"
import { claude } from "./programs.ts"

const decodeReport = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      subtype: Schema.String,
      is_error: Schema.Boolean,
      session_id: Schema.String,
      result: Schema.optional(Schema.String),
      errors: Schema.optional(Schema.Array(Schema.String)),
      structured_output: Schema.optional(Schema.Unknown),
      total_cost_usd: Schema.optional(Schema.Number),
      permission_denials: Schema.optional(Schema.Array(Schema.Struct({ tool_name: Schema.String }))),
    }),
  ),
)

const resultOf = (finished: Finished): Tool.Output => {
  const report = Option.getOrUndefined(decodeReport(finished.stdout))
  if (!report) {
    const plain = processResult(finished)
    return { ...plain, success: false, error: plain.error ?? "Claude Code gave no report that could be read." }
  }
  const { session_id, structured_output, total_cost_usd } = report
  const denied = [...new Set(report.permission_denials?.map(({ tool_name }) => tool_name))]
  const notes = [
    `session_id: ${session_id}`,
    ...(denied.length > 0 ? [`It was not allowed to use ${denied.join(", ")}.`] : []),
    ...(finished.notices ?? []),
  ]
  const answer = JSON.stringify(structured_output) ?? report.result ?? ""
  const output = notes.map((note) => `[${note}]`).join("\n")
  const data = { session_id, structured_output, total_cost_usd }
  return succeeded(finished) && !report.is_error
    ? { output: `${answer}\n${output}`, data }
    : { output, data, error: `Claude Code failed: ${answer || report.errors?.join(" ") || report.subtype}` }
}

/** `Bash(git log:*)` is within `Bash`. A comma or a second bracket could smuggle in another name. */
const isWithin = (allowed: ReadonlyArray<string>, tool: string) =>
  allowed.includes(tool) || allowed.includes(/^(\w+)\([^(),]*\)$/.exec(tool)?.[1] ?? "")

export default Tool.make({
  ...declared("claude_code", claude),
  description: "Hand a coding task to Claude Code, and get its answer.",
  input: Schema.Struct({
    ...taskFields,
    allowed_tools: Schema.optional(described(Schema.Array(Schema.String), "Such as Read or Bash(npm test:*)")),
    system_prompt: Schema.optional(Schema.String),
    session_id: Schema.optional(described(Schema.String, "Continue this earlier run")),
    json_schema: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  }),
  needs,
  run: Effect.fnUntraced(function* (task) {
    const { allowed_tools: allowed } = yield* (yield* AgentConfig).get(claudeCodeConfig)
    const tools = task.allowed_tools ?? allowed
    const excess = tools.find((tool) => !isWithin(allowed, tool))
    if (excess !== undefined) return yield* Tool.fail(`${excess} is not allowed. Choose among ${allowed.join(", ")}.`)
    const options = Object.entries({
      "output-format": "json",
      allowedTools: tools.join(","),
      "append-system-prompt": task.system_prompt,
      resume: task.session_id,
      "json-schema": JSON.stringify(task.json_schema),
    }).flatMap(([name, value]) => (value ? `--${name}=${value}` : []))
    return resultOf(yield* handOver(claude, claudeCodeConfig, task, () => ["--print", ...options]))
  }),
})
