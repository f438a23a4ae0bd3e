import * as Predicate from "effect/Predicate"
import { parseDocument } from "yaml"
import type { Skill } from "../../services/Skills.ts"

export type Described = Pick<Skill, "name" | "description" | "instructions" | "shown" | "subagent">

const frontMatter = /^\s*(?:<!--(?:(?!-->)[^])*-->\s*)*---[^\S\n]*\n((?:.*\n)*?)(?:---|\.\.\.)[^\S\n]*(?:\n|$)/

/** A value of prose that is neither quoted nor a block, with the indented lines that continue it. */
const prose =
  /^(description) *:[^\S\n]*(?:\n[^\S\n]+)?(?!\s|[>|][-+\d]*[^\S\n]*(?:#.*)?$|["'])(.+(?:\n+[^\S\n]+.*)*)/gim

/** People write prose as it comes, and YAML would refuse a `: ` in it and cut it short at a ` #`. */
const quoted = (yaml: string) =>
  yaml.replaceAll(prose, (_, key: string, text: string) => `${key}: ${JSON.stringify(text.replaceAll(/\s+/g, " "))}`)

/** A field at the top level, with the lines below it that are its own. */
const entry = /^([\w-]+) *:.*\n(?:(?:[^\S\n].*|[-\]}].*)?\n)*/gm
const isRead = /^(name|description|always|disable-model-invocation)$/i

/** Other programs' fields are often not YAML, as in `globs: *.ts`, and that is no reason to lose the skill. */
const onlyRead = (yaml: string) =>
  yaml.replaceAll(entry, (text, key: string) =>
    isRead.test(key) || (key === "metadata" && text.includes("subagent")) ? text : text.replaceAll(/.+/g, ""),
  )

const fieldsOf = (yaml: string): Readonly<Record<string, unknown>> => {
  const document = parseDocument(quoted(onlyRead(yaml).replaceAll(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))), {
    schema: "failsafe",
  })
  const [error] = document.errors
  if (error) throw new Error(`Its front matter is not YAML: ${error.message.split("\n")[0]?.replace(/:$/, ".")}`)
  const fields: unknown = document.toJS() ?? {}
  if (!Predicate.isRecord(fields)) throw new Error("Its front matter must be lines of `key: value`.")
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]))
}

export const checkedName = (name: string): string => {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_ .:-]{0,63}$/u.test(name)) return name.normalize()
  throw new Error(`Its name, ${JSON.stringify(name.slice(0, 80))}, must be 1 to 64 letters, digits and hyphens.`)
}

const subagentIn = (metadata: unknown) => {
  const agent = Predicate.hasProperty(metadata, "subagent") ? metadata.subagent : ""
  if (typeof agent !== "string") throw new Error("Its metadata.subagent must be the name of an agent.")
  return agent.trim() || undefined
}

/** Throws with the reason. The name defaults to the folder's. Without front matter, the first paragraph describes it. */
export const parseMarkdown = (text: string, fallbackName: string): Described => {
  const [head = "", yaml] = frontMatter.exec(text) ?? []
  if (yaml === undefined && /^\s*---/.test(text)) throw new Error("Its front matter has no closing line of ---.")
  const fields = fieldsOf(yaml ?? "")
  const field = (key: string) => {
    const value = fields[key] ?? ""
    if (typeof value !== "string") throw new Error(`Its ${key} must be text.`)
    return value.trim()
  }
  const isOn = (key: string) => /^(true|yes|on)$/i.test(field(key))
  const instructions = text.slice(head.length).trim()
  const opening = yaml === undefined ? /^[^#\s].*(\n.+)*/m.exec(instructions)?.[0] : undefined
  const description = (opening ?? field("description")).replaceAll(/\s+/g, " ")
  if (description === "") throw new Error("It has no description. Add `description: ...` to its front matter.")
  const shown = isOn("disable-model-invocation") ? "never" : isOn("always") ? "whole" : "line"
  const name = checkedName(field("name") || fallbackName)
  return { name, description, instructions, shown, subagent: subagentIn(fields["metadata"]) }
}
