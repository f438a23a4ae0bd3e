import { execFileSync } from "node:child_process"
import { inject } from "vitest"
import { schemaFor } from "./schema.ts"

/** These take the place of their namesakes in other suites. */
export const alter = (home: string, sql: string): void => void execFileSync("psql", [schemaFor(home).url, "-c", sql])

export const dump = (home: string): string =>
  execFileSync("pg_dump", [inject("postgres"), "--schema", schemaFor(home).name], {
    env: { ...process.env, PGOPTIONS: "-cbytea_output=escape" },
    encoding: "latin1",
  })
