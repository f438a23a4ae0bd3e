import * as Schema from "effect/Schema"
import { messageOf } from "../../services/causes.ts"
import { decodeToml } from "../outside/toml.ts"
import { checkedName, type Described } from "./markdown.ts"
import { commandTemplate, placeholdersIn, type Template, urlTemplate } from "./templates.ts"

const Prompts = Schema.optional(Schema.Array(Schema.String))

const Declared = Schema.Struct({
  name: Schema.NonEmptyString,
  description: Schema.String,
  kind: Schema.Literal("shell", "script", "http", "builtin", "mcp"),
  command: Schema.optional(Schema.String),
  target: Schema.optional(Schema.String),
  args: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  locked_args: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  timeout_secs: Schema.optional(Schema.Int.pipe(Schema.positive())),
})

const Manifest = Schema.Struct({
  skill: Schema.Struct({
    name: Schema.optional(Schema.String),
    description: Schema.NonEmptyString,
    always: Schema.optional(Schema.Boolean),
    prompts: Prompts,
  }),
  prompts: Prompts,
  tools: Schema.optional(Schema.Array(Declared)),
})

export type SkillTool = Pick<typeof Declared.Type, "name" | "description" | "args" | "locked_args" | "timeout_secs"> &
  (
    | { readonly kind: "shell" | "http"; readonly template: Template }
    | { readonly kind: "call"; readonly target: string }
  )

const toolOf = ({ kind, command, target, ...rest }: typeof Declared.Type): SkillTool => {
  if (kind === "builtin" || kind === "mcp") {
    if (!target) throw new Error("It needs a target.")
    return { ...rest, kind: "call", target }
  }
  if (!command) throw new Error("It needs a command.")
  const known = { skill_dir: "", ...rest.args, ...rest.locked_args }
  const unknown = placeholdersIn(command).find((name) => !Object.hasOwn(known, name))
  if (unknown) throw new Error(`{{${unknown}}} is not among its args.`)
  return kind === "http"
    ? { ...rest, kind, template: urlTemplate(command) }
    : { ...rest, kind: "shell", template: commandTemplate(command) }
}

/** ZeroClaw's `SKILL.toml`. Throws with the reason. */
export const parseManifest = (
  text: string,
  fallbackName: string,
): Described & { readonly tools: ReadonlyArray<SkillTool> } => {
  const { skill, prompts = [], tools = [] } = decodeToml(Manifest, text)
  return {
    name: checkedName(skill.name ?? fallbackName),
    description: skill.description.replaceAll(/\s+/g, " ").trim(),
    instructions: [...(skill.prompts ?? []), ...prompts].join("\n\n").trim(),
    shown: skill.always ? "whole" : "line",
    tools: tools.map((tool, index) => {
      try {
        if (tools.findIndex(({ name }) => name === tool.name) < index) throw new Error("Two tools have this name.")
        return toolOf(tool)
      } catch (cause) {
        throw new Error(`Tool ${tool.name}: ${messageOf(cause)}`, { cause })
      }
    }),
  }
}
