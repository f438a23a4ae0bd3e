import * as Predicate from "effect/Predicate"
import type { Skill } from "../../services/Skills.ts"
import { splitFrontMatter } from "../outside/frontMatter.ts"

export type Described = Pick<Skill, "name" | "description" | "instructions" | "shown" | "subagent">

const keys = ["name", "description", "always", "disable-model-invocation", "metadata"] as const
type Key = (typeof keys)[number]

const isRead = (key: Key, field: string) => key !== "metadata" || field.includes("subagent")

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
  const { fields, body: instructions } = splitFrontMatter(text, keys, isRead)
  const field = (key: Key) => {
    const value = fields?.[key] ?? ""
    if (typeof value !== "string") throw new Error(`Its ${key} must be text.`)
    return value.trim()
  }
  const isOn = (key: Key) => {
    if (/^(true|yes|on|1)$/i.test(field(key))) return true
    if (/^(false|no|off|0|null|)$/i.test(field(key))) return false
    throw new Error(`Its ${key} must be true or false.`)
  }
  const opening = fields === undefined ? /^[^#\s].*(\n.+)*/m.exec(instructions)?.[0] : undefined
  const description = (opening ?? field("description")).replaceAll(/\s+/g, " ")
  if (description === "") throw new Error("It has no description. Add `description: ...` to its front matter.")
  const shown = isOn("disable-model-invocation") ? "never" : isOn("always") ? "whole" : "line"
  const name = checkedName(field("name") || fallbackName)
  return { name, description, instructions, shown, subagent: subagentIn(fields?.metadata) }
}
