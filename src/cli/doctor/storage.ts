import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { chmodSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { formatKey, type Key } from "../../../layers/config/keys.ts"
import { Database } from "../../../layers/stores/Database.ts"
import { journalTables } from "../../../layers/stores/journalTables.ts"
import { databaseFile } from "../../../layers/stores/sqlite.ts"
import { secretReference, Secrets } from "../../../services/Secrets.ts"
import { type Check, fail, ok, orOk, warn } from "./Check.ts"

export const permissions: Check = ({ home }) =>
  Effect.try(() => {
    const keys = readdirSync(join(home, "keys")).map((name) => join("keys", name))
    const open = ["", databaseFile, "secrets", "keys", ...keys].flatMap((name) => {
      const path = join(home, name)
      const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0
      const close = Effect.try(() => chmodSync(path, mode & 0o700))
      return mode & 0o077 ? warn(`Other users have access to ${path}.`, close) : []
    })
    return orOk(open, `Only you have access to ${home}.`)
  })

export const database: Check = Effect.fnUntraced(function* () {
  const { read } = (yield* Database).store("journal", journalTables)
  const [row] = yield* read<{ quick_check: string }>({
    sqlite: "PRAGMA quick_check(1)",
    postgres: "SELECT 'reached' AS quick_check",
  })
  if (row?.quick_check === "reached") return [ok("PostgreSQL answers.")]
  return [row?.quick_check === "ok" ? ok("It is sound.") : fail(`It is damaged. Restore a backup. ${row?.quick_check}`)]
})

const textsIn = (value: unknown, key: Key = []): ReadonlyArray<{ readonly key: Key; readonly text: string }> => {
  if (typeof value === "string") return [{ key, text: value }]
  return Predicate.isObject(value)
    ? Object.entries(value).flatMap(([part, inner]) => textsIn(inner, [...key, part]))
    : []
}

const holdsSecret = /(^|_)(api_?key|token|secret|password)$/i

export const secrets: Check = Effect.fnUntraced(function* ({ generation }) {
  const store = yield* Secrets
  const texts = textsIn(generation.values)
  const referenced = texts.flatMap(({ text }) => [...text.matchAll(secretReference)].map(([, name = ""]) => name))
  const stored = yield* store.list()
  const [unusable] = yield* Effect.partition(new Set([...referenced, ...stored]), store.get)
  const written = texts.filter(
    ({ key, text }) => holdsSecret.test(key.at(-1) ?? "") && text !== "" && !text.includes("${"),
  )
  return orOk(
    [
      ...unusable.map(({ message }) => fail(message)),
      ...written.map(({ key }) =>
        warn(`${formatKey(key)} is in plain text. Run "chela secrets set NAME", and write "\${NAME}" in its place.`),
      ),
    ],
    `${stored.length} stored, and every reference resolves.`,
  )
})
