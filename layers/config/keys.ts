import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import type { Generation } from "../../services/config/Section.ts"
import type { ConfigEdit } from "../../services/ConfigGeneration.ts"

export type Key = ConfigEdit["key"]

const unescaped = (text: string) =>
  Either.getOrElse(
    Either.try(() => String(JSON.parse(`"${text}"`))),
    () => text,
  )

/** A part with a dot in it is quoted, as in `models.settings."openai/gpt-4.1".images`. */
export const parseKey = (dotted: string): Key =>
  [...dotted.matchAll(/"((?:[^"\\]|\\.)*)"|'([^']*)'|([^.]+)/g)].map(([, double, single, bare]) =>
    double === undefined ? (single ?? bare ?? "") : unescaped(double),
  )

export const formatKey = (key: Key): string =>
  key.map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".")

export const startsWith = (key: Key, start: Key): boolean => start.every((part, index) => key[index] === part)

const withValue = (table: unknown, [part, ...rest]: Key, value: unknown): unknown => {
  if (part === undefined) return value
  if (value === undefined && !Predicate.isRecord(table)) return table
  const entries = new Map(Object.entries(Predicate.isRecord(table) ? table : {}))
  const next = withValue(entries.get(part), rest, value)
  if (next === undefined) entries.delete(part)
  else entries.set(part, next)
  return Object.fromEntries(entries)
}

/** A copy with the edits made, and its keys in their old order. */
export const edited = (values: Generation["values"], edits: ReadonlyArray<ConfigEdit>): Generation["values"] =>
  edits.reduce((current, { key, value }) => {
    const next = withValue(current, key, value)
    return Predicate.isRecord(next) ? next : current
  }, values)
