import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { stringify } from "smol-toml"
import { noSuchKey } from "../../../layers/config/explain.ts"
import { configPath, load, savedConfig } from "../../../layers/config/file.ts"
import { formatKey, type Key, parseKey } from "../../../layers/config/keys.ts"
import { reference } from "../../../layers/config/reference.ts"
import { save } from "../../../layers/config/save.ts"
import { sections } from "../../../layers/config/sections.gen.ts"
import { alternativesOf, type Shape, shapeAt } from "../../../layers/config/shape.ts"
import { parseToml } from "../../../layers/config/toml.ts"
import { configVersion } from "../../../layers/config/validate.ts"
import { valueIn } from "../../../services/config/Section.ts"
import { command, type Group } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { json } from "../options.ts"
import { note, print, report, table } from "../output.ts"

const key = Args.text({ name: "KEY" })
const file = () => configPath(homeDirectory())

const known = (dotted: string): Effect.Effect<{ readonly parts: Key; readonly shape: Shape }, UsageError> => {
  const parts = parseKey(dotted)
  const shape = shapeAt(parts)
  if (shape) return Effect.succeed({ parts, shape })
  const wrong = parts.slice(0, parts.findIndex((_, index) => !shapeAt(parts.slice(0, index + 1))) + 1)
  return new UsageError({ message: `There is no key ${formatKey(wrong) || '""'}. ${noSuchKey(wrong)}` })
}

/** Read as the key's type, so that text needs no quotes and `a,b` is a list. */
const valueFor = (shape: Shape, typed: string): unknown => {
  const types = new Set(alternativesOf(shape).map(({ type }) => (type === "integer" ? "number" : type)))
  const parsed = Either.try(() => parseToml(`value = ${typed}`)["value"]).pipe(
    Either.orElse(() => Either.try((): unknown => JSON.parse(typed))),
    Either.getOrElse(() => typed),
  )
  if (types.has(Array.isArray(parsed) ? "array" : typeof parsed)) return parsed
  if (types.has("string")) return typed
  if (!types.has("array") || /^\s*[[{]/.test(typed)) return parsed
  return (typeof parsed === "string" ? parsed : typed).split(",").flatMap((item) => item.trim() || [])
}

const forPerson = (value: unknown) =>
  typeof value === "string" ? value : Predicate.isRecord(value) ? stringify(value) : JSON.stringify(value)

const get = command(
  "Print a key's value, or all, with defaults filled in",
  { key: Args.optional(key), json },
  (flags) =>
    Effect.gen(function* () {
      const parts = Option.isSome(flags.key) ? (yield* known(flags.key.value)).parts : []
      const generation = yield* savedConfig(homeDirectory())
      const wanted = sections.filter(({ name }) => name === (parts[0] ?? name))
      const all = {
        version: configVersion,
        ...Object.fromEntries(wanted.map(({ name, of }) => [name, of(generation)])),
      }
      const value = valueIn(all, parts)
      if (value === undefined) return yield* new Failed({ message: `${formatKey(parts)} is not set.` })
      yield* report(flags.json, value, forPerson)
    }),
)

const set = command(
  "Change one key, and keep the rest of the file",
  { key, value: Args.text({ name: "VALUE" }) },
  (flags) =>
    Effect.gen(function* () {
      const { parts, shape } = yield* known(flags.key)
      yield* save(file(), () => Either.right([{ key: parts, value: valueFor(shape, flags.value) }]))
      note(`Saved ${formatKey(parts)} in ${file()}.`)
    }),
)

const unset = command("Remove a key, so that its default applies", { key }, (flags) =>
  Effect.gen(function* () {
    const parts = parseKey(flags.key)
    let wasSet = false
    // A key that does not exist is removed too, since that mends the file.
    yield* save(file(), ({ values }) => {
      wasSet = valueIn(values, parts) !== undefined
      return Either.right(wasSet ? [{ key: parts, value: undefined }] : [])
    })
    if (!wasSet) yield* known(flags.key)
    note(wasSet ? `Removed ${formatKey(parts)} from ${file()}.` : `${formatKey(parts)} was not set.`)
  }),
)

const check = command("Validate the config", {}, () => Effect.andThen(load(file()), print(`${file()} is valid.`)))

const path = command("Print where the config is", {}, () => print(file()))

const keys = command("List every key with its default", { json }, (flags) =>
  report(flags.json, reference(), (rows) =>
    table([
      ["KEY", "DEFAULT", "MEANING"],
      ...rows.map((row) => [
        row.key,
        JSON.stringify(row.default)?.replace(/^(.{24}).{2,}/, "$1…") ?? "",
        row.description,
      ]),
    ]),
  ),
)

export default { commands: { get, set, unset, check, path, keys } } satisfies Group
