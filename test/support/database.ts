import Sqlite from "better-sqlite3"
import { readFileSync } from "node:fs"
import { join } from "node:path"

/** Changes a home's database behind Chela's back. The SQL must also run on PostgreSQL. */
export const alter = (home: string, sql: string): void => void new Sqlite(join(home, "chela.db")).exec(sql).close()

/** All that a home's database holds, as one who stole it would see it. */
export const dump = (home: string): string => readFileSync(join(home, "chela.db"), "latin1")
