/**
 * All the SQL of search that is SQLite's own. Terms are made and scored outside the database, which only has to say
 * which rows hold them, as a GIN index on the `terms` column would on PostgreSQL.
 */
export const dialect = {
  /** Makes the column SQLite's row id. */
  positionColumn: "position INTEGER PRIMARY KEY",
  bytes: "BLOB",

  termIndex: (table: string): ReadonlyArray<string> => {
    const add = `INSERT INTO ${table}_terms (rowid, terms) VALUES (new.position, new.terms);`
    const drop = `INSERT INTO ${table}_terms (${table}_terms, rowid, terms) VALUES ('delete', old.position, old.terms);`
    return [
      `CREATE VIRTUAL TABLE ${table}_terms USING fts5 (
        terms, content = '${table}', content_rowid = 'position', detail = none, columnsize = 0,
        tokenize = "ascii tokenchars '+#'"
      )`,
      `CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN ${add} END`,
      `CREATE TRIGGER ${table}_dropped AFTER DELETE ON ${table} BEGIN ${drop} END`,
      `CREATE TRIGGER ${table}_changed AFTER UPDATE OF terms ON ${table} BEGIN ${drop} ${add} END`,
    ]
  },

  /** The latest positions that match, as one JSON array. Takes a match, two bounds, the condition's values and a limit. */
  matching: (table: string, condition: string | undefined): string =>
    `SELECT json_group_array(found) AS positions FROM (
      SELECT i.rowid AS found FROM ${table}_terms i ${condition ? `CROSS JOIN ${table} ON position = i.rowid` : ""}
      WHERE ${table}_terms MATCH ? AND i.rowid BETWEEN CAST(? AS BIGINT) AND CAST(? AS BIGINT)
      ${condition ? `AND ${condition}` : ""} ORDER BY i.rowid DESC LIMIT ?
    )`,

  /** Matches rows that have a term of every group. */
  match: (groups: ReadonlyArray<ReadonlyArray<string>>): string =>
    groups.map((terms) => `(${terms.map((term) => `"${term}"`).join(" OR ")})`).join(" AND "),

  /** Takes a JSON array of numbers. */
  among: (column: string): string => `${column} IN (SELECT value FROM json_each(?))`,
}
