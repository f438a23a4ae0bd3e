import pg from "pg"
import type { Sql } from "../stores/Database.ts"

/** Gives a column what it has in SQLite: 64 bits, and text that sorts by its bytes. */
const columnTypes: Readonly<Record<string, string>> = {
  INTEGER: "BIGINT",
  REAL: "DOUBLE PRECISION",
  BLOB: "BYTEA",
  TEXT: 'TEXT COLLATE "C"',
  "WITHOUT ROWID": "",
}
const columnType = new RegExp(`\\b(${Object.keys(columnTypes).join("|")})\\b`, "g")

const respell = (sql: string) => {
  if (/^\s*(CREATE|ALTER) TABLE/.test(sql)) return sql.replace(columnType, (type) => columnTypes[type] ?? type)
  let count = 0
  return sql.replace(/'[^']*'|\?/g, (found) => (found === "?" ? `$${++count}` : found))
}

// PostgreSQL's text cannot hold a NUL, so it is stored behind a noncharacter.
const escapeText = (text: string) => text.replaceAll("\uFFFF", "\uFFFF1").replaceAll("\0", "\uFFFF0")
const unescapeText = (text: string) => text.replaceAll("\uFFFF0", "\0").replaceAll("\uFFFF1", "\uFFFF")

export const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)
types.setTypeParser(pg.types.builtins.NUMERIC, Number)
types.setTypeParser(pg.types.builtins.TEXT, unescapeText)

/** The server keeps a named statement for as long as its connection. */
const mostNamed = 500
const named = new Map<string, { readonly name: string; readonly text: string }>()

/** A store's SQL as the driver takes it. */
export const statementOf = (sql: Sql, params: ReadonlyArray<unknown> = []): pg.QueryConfig => {
  const source = typeof sql === "string" ? sql : sql.postgres
  const values = params.map((value) => (typeof value === "string" ? escapeText(value) : value))
  if (values.length > 0 && !named.has(source) && named.size < mostNamed) {
    named.set(source, { name: `chela_${named.size}`, text: respell(source) })
  }
  return { ...(named.get(source) ?? { text: respell(source) }), values }
}
