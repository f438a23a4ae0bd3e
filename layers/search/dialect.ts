import type { Sql } from "../stores/Database.ts"

const lexemes = "array_to_tsvector(array_remove(string_to_array(terms, ' '), ''))"
/** Respells a `match`, whose terms hold no space and no quote. */
const tsquery = `CAST(replace(replace(replace(?, ' OR ', '|'), ' AND ', '&'), '"', '''') AS tsquery)`

/**
 * All the SQL of search that differs between the engines. Terms are made and scored outside the database, which only
 * has to say which rows hold them: by FTS5 on SQLite, and by a GIN index on PostgreSQL.
 */
export const dialect = {
  /** For a table with the columns `position INTEGER PRIMARY KEY` and `terms`. */
  termIndex: (table: string): ReadonlyArray<Sql> => {
    const add = `INSERT INTO ${table}_terms (rowid, terms) VALUES (new.position, new.terms);`
    const drop = `INSERT INTO ${table}_terms (${table}_terms, rowid, terms) VALUES ('delete', old.position, old.terms);`
    const triggers = [
      `CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN ${add} END`,
      `CREATE TRIGGER ${table}_dropped AFTER DELETE ON ${table} BEGIN ${drop} END`,
      `CREATE TRIGGER ${table}_changed AFTER UPDATE OF terms ON ${table} BEGIN ${drop} ${add} END`,
    ]
    return [
      {
        sqlite: `CREATE VIRTUAL TABLE ${table}_terms USING fts5 (
          terms, content = '${table}', content_rowid = 'position', detail = none, columnsize = 0,
          tokenize = "ascii tokenchars '+#'"
        )`,
        postgres: `CREATE INDEX ${table}_terms ON ${table} USING gin (${lexemes})`,
      },
      ...triggers.map((sqlite) => ({ sqlite, postgres: "" })),
    ]
  },

  /** The latest positions that match, as one JSON array. Takes a match, two bounds, the condition's values and a limit. */
  matching: (table: string, condition: string | undefined): Sql => ({
    sqlite: `SELECT json_group_array(found) AS positions FROM (
      SELECT i.rowid AS found FROM ${table}_terms i ${condition ? `CROSS JOIN ${table} ON position = i.rowid` : ""}
      WHERE ${table}_terms MATCH ? AND i.rowid BETWEEN CAST(? AS BIGINT) AND CAST(? AS BIGINT)
      ${condition ? `AND ${condition}` : ""} ORDER BY i.rowid DESC LIMIT ?
    )`,
    // Materialised, or the planner may walk the table by position and split every row's terms.
    postgres: `WITH hits AS MATERIALIZED (
        SELECT position FROM ${table} WHERE ${lexemes} @@ ${tsquery} AND position BETWEEN ? AND ? AND ${condition ?? "TRUE"}
      )
      SELECT CAST(to_json(ARRAY(SELECT position FROM hits ORDER BY position DESC LIMIT ?)) AS text) AS positions`,
  }),

  /** Matches rows that have a term of every group. */
  match: (groups: ReadonlyArray<ReadonlyArray<string>>): string =>
    groups.map((terms) => `(${terms.map((term) => `"${term}"`).join(" OR ")})`).join(" AND "),

  /** Narrows a SELECT to some positions, which come last, as a JSON array. */
  atPositions: (select: string): Sql => ({
    sqlite: `${select} WHERE position IN (SELECT value FROM json_each(?))`,
    postgres: `${select} WHERE position = ANY (CAST(translate(?, '[]', '{}') AS BIGINT[]))`,
  }),
}
