import { execFileSync } from "node:child_process"
import { schemaFor } from "./schema.ts"

/** Takes the place of `alter` in other suites. */
export const alter = (home: string, sql: string): void => void execFileSync("psql", [schemaFor(home).url, "-c", sql])
