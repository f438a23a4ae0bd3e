import Sqlite from "better-sqlite3"
import { join } from "node:path"

/** Changes a home's database behind Chela's back. The SQL must also run on PostgreSQL. */
export const alter = (home: string, sql: string): void => void new Sqlite(join(home, "chela.db")).exec(sql).close()
