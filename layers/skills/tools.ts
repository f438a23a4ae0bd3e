import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { currentCaller } from "../../services/Caller.ts"
import { webFetchConfig } from "../../services/config/network.ts"
import { skillGates } from "../../services/config/skills.ts"
import { Exec } from "../../services/Exec.ts"
import { Http, isSuccess } from "../../services/Http.ts"
import { Shell } from "../../services/Shell.ts"
import { Skills } from "../../services/Skills.ts"
import { plainCall, type Registration, ToolCalls, type Work } from "../../services/ToolCalls.ts"
import { Workspace } from "../../services/Workspace.ts"
import { outsideSpec } from "../outside/spec.ts"
import { makeDelegation } from "./delegation.ts"
import type { SkillTool } from "./manifest.ts"
import type { Loaded } from "./scan.ts"

/** The inner call has its own deadline, and may wait for a person. */
const oneDayMs = 86_400_000
const needsOf = { shell: [Skills, Shell, Exec, Http], http: [Skills, Http], call: [Skills, Http, Exec, Workspace] }

const argumentsOf = ({ args, kind }: SkillTool, input: unknown): Either.Either<Record<string, unknown>, string> => {
  if (!Predicate.isRecord(input)) return Either.left("input: Expected an object")
  if (args === undefined && kind === "call") return Either.right(input)
  const extra = Object.keys(input).find((key) => !Object.hasOwn(args ?? {}, key))
  if (extra) return Either.left(`${extra}: is unexpected`)
  const missing = Object.keys(args ?? {}).find((key) => !["string", "number", "boolean"].includes(typeof input[key]))
  return missing ? Either.left(`${missing}: Expected a string`) : Either.right(input)
}

/** Gives the function that turns a skill's declared tools into real ones. */
export const skillTools = Effect.zipWith(ToolCalls, Http, (toolCalls, http) => {
  const { delegate, delegateJob } = makeDelegation(toolCalls)

  const get = Effect.fnUntraced(function* (url: string, seconds = 30) {
    const domains = webFetchConfig.of((yield* currentCaller).generation)
    const response = yield* http.send({
      url,
      domains,
      timeoutMs: seconds * 1000,
      maxBytes: 1024 * 1024,
      service: "tool.skill",
    })
    const error = isSuccess(response) ? undefined : `The server answered ${response.status}.`
    return { success: error === undefined, output: response.text(), error }
  })

  const runOf = (skill: Loaded, tool: SkillTool, given: Record<string, unknown>): Either.Either<Work, string> => {
    const input = { ...given, ...tool.locked_args }
    if (tool.kind === "call") return Either.right(delegate(tool.target, input))
    const values = Object.fromEntries(Object.entries(input).map(([key, value]) => [key, String(value)]))
    return Either.map(tool.template({ skill_dir: skill.folder ?? "", ...values }), (text): Work =>
      tool.kind === "http"
        ? get(text, tool.timeout_secs)
        : delegateJob("commands", { command: text, timeout_secs: tool.timeout_secs }),
    )
  }

  return (skill: Loaded): ReadonlyArray<Registration> =>
    skill.tools.map((declared) => {
      const open = Object.entries(declared.args ?? {}).filter(
        ([key]) => !Object.hasOwn(declared.locked_args ?? {}, key),
      )
      const tool = { ...declared, args: declared.args && Object.fromEntries(open) }
      const properties = Object.fromEntries(open.map(([key, description]) => [key, { type: "string", description }]))
      const traits = {
        readOnly: tool.kind === "http",
        destructive: false,
        concurrent: tool.kind === "http",
        repeatable: false,
      }
      const passesOn = tool.kind === "call" && !tool.args ? ` It takes the input of ${tool.target}.` : ""
      const spec = outsideSpec({
        source: "skill",
        family: skill.name,
        tool: tool.name,
        description: tool.description + passesOn,
        parameters: { type: "object", properties, required: Object.keys(properties) },
        needs: needsOf[tool.kind],
        asks: tool.kind !== "http",
        traits,
      })
      const prepare = (input: unknown) =>
        Either.flatMap(argumentsOf(tool, input), (given) => runOf(skill, tool, given)).pipe(
          Either.map((run) => plainCall(traits, oneDayMs, run)),
        )
      return { spec: { ...spec, gates: skillGates }, load: Effect.succeed(prepare) }
    })
})
