import * as Predicate from "effect/Predicate"
import { stemmer } from "stemmer"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { kinOf, stopWords } from "./vocabulary.ts"

const termsOf = (text: string): ReadonlyArray<string> =>
  (
    text
      .replaceAll(/(\p{Ll})(\p{Lu}\p{Ll})/gu, "$1 $2")
      .toLowerCase()
      .match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? []
  )
    .filter((word) => !stopWords.has(word))
    .map((word) => stemmer(word))

/** The names, descriptions and choices in a JSON Schema. */
const wordingOf = (schema: unknown): string => {
  if (Array.isArray(schema)) return schema.map(wordingOf).join(" ")
  if (!Predicate.isRecord(schema)) return typeof schema === "string" ? schema : ""
  const { properties, description, enum: choices, items, anyOf } = schema
  const fields = Predicate.isRecord(properties) ? Object.entries(properties) : []
  return wordingOf([description, choices, items, anyOf, fields])
}

const longestField = 2000
const kinWeight = 0.6
const saturation = 1.2

const indexed = new WeakMap<ToolSpec, ReadonlyMap<string, number>>()

/** Each term's weight in one tool, as in BM25F: it depends on the field, and falls with the field's length. */
const weightsOf = (spec: ToolSpec) => {
  const known = indexed.get(spec)
  if (known) return known
  const weights = new Map<string, number>()
  const fields = [
    [[spec.name, ...(spec.aliases ?? [])].join(" "), 3, 3],
    [spec.description, 1.5, 15],
    [spec.family ?? "", 0.7, 1],
    [wordingOf(spec.parameters), 0.5, 20],
  ] as const
  for (const [text, weight, usualLength] of fields) {
    const terms = termsOf(text.slice(0, longestField))
    const each = weight / (0.5 + (0.5 * terms.length) / usualLength)
    for (const term of terms) weights.set(term, (weights.get(term) ?? 0) + each)
  }
  indexed.set(spec, weights)
  return weights
}

/** The tools that bear on a request in plain words, the best first. */
export const rank = (tools: ReadonlyArray<ToolSpec>, query: string): ReadonlyArray<ToolSpec> => {
  const documents = tools.map(weightsOf)
  const scores = tools.map(({ name }): number => (name.toLowerCase() === query.trim().toLowerCase() ? 100 : 0))
  for (const term of new Set(termsOf(query.slice(0, longestField)))) {
    const kin = kinOf(term)
    const counts = documents.map((weights) =>
      kin.reduce((most, each) => Math.max(most, kinWeight * (weights.get(each) ?? 0)), weights.get(term) ?? 0),
    )
    const holders = counts.filter(Boolean).length
    const rarity = Math.log(1 + (tools.length - holders + 0.5) / (holders + 0.5))
    counts.forEach((count, index) => (scores[index] = (scores[index] ?? 0) + (rarity * count) / (count + saturation)))
  }
  return tools
    .map((tool, index) => ({ tool, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ tool }) => tool)
}
