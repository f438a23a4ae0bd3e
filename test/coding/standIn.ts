import { writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { folder } from "../support/folders.ts"

/** A `PATH` on which a shell script stands in for a coding program, and no real one is found. */
export const pathWith = (program: string, script: string): string => {
  const place = folder()
  writeFileSync(join(place, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return `${place}:/usr/bin:/bin:${dirname(process.execPath)}`
}
