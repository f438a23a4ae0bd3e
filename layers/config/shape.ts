import * as JSONSchema from "effect/JSONSchema"
import * as SchemaAST from "effect/SchemaAST"
import type { Key } from "./keys.ts"
import { sections } from "./sections.gen.ts"

/** The part of JSON Schema that the sections produce. */
export interface Shape {
  readonly type?: string
  readonly description?: string
  readonly default?: unknown
  readonly enum?: ReadonlyArray<unknown>
  readonly anyOf?: ReadonlyArray<Shape>
  readonly items?: Shape
  readonly properties?: Readonly<Record<string, Shape>>
  readonly additionalProperties?: Shape | boolean
}

interface Reference {
  readonly $ref?: string
}

const sectionShape = (name: string): Shape | undefined => {
  const ast = sections.find((each) => each.name === name)?.schema().ast
  if (!ast) return undefined
  const definitions: Record<string, JSONSchema.JsonSchema7> = {}
  const inline = (_: string, value: (Reference & { readonly allOf?: ReadonlyArray<Reference> }) | null) => {
    // A reference that has a description of its own comes wrapped.
    const name = (value?.$ref ?? value?.allOf?.[0]?.$ref)?.replace(/.*\//, "")
    return name === undefined ? value : { ...definitions[name], ...value, allOf: undefined }
  }
  return JSON.parse(JSON.stringify(JSONSchema.fromAST(SchemaAST.typeAST(ast), { definitions }), inline))
}

export const alternativesOf = (shape: Shape): ReadonlyArray<Shape> => shape.anyOf?.flatMap(alternativesOf) ?? [shape]

/** What each entry is, in a list or in a table whose keys the user names. */
export const entryOf = (shape: Shape): Shape | undefined =>
  shape.items ?? (typeof shape.additionalProperties === "object" ? shape.additionalProperties : undefined)

const within = (shape: Shape | undefined, part: string) =>
  (shape ? alternativesOf(shape) : [])
    .map((each) => (each.properties && Object.hasOwn(each.properties, part) ? each.properties[part] : entryOf(each)))
    .find(Boolean)

/** Undefined when there is no such key. */
export const shapeAt = ([name = "", ...rest]: Key): Shape | undefined =>
  rest.reduce(within, name === "version" ? { type: "integer" } : sectionShape(name))

export const keysBelow = (key: Key): ReadonlyArray<string> => {
  if (key.length === 0) return sections.map(({ name }) => name).toSorted()
  const shape = shapeAt(key)
  return [...new Set((shape ? alternativesOf(shape) : []).flatMap((each) => Object.keys(each.properties ?? {})))]
}

const nouns: Readonly<Record<string, string>> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  object: "a table",
  array: "a list",
}

export const inWords = (shape: Shape): string => {
  const words = alternativesOf(shape).flatMap(
    (each) => each.enum?.map((value) => JSON.stringify(value)) ?? nouns[each.type ?? ""] ?? "any value",
  )
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(new Set(words))
}
