import { cpSync } from "node:fs"
import { join } from "node:path"
import type { SopSeed } from "../../src/testing.ts"
import { folder } from "../support/folders.ts"

/** One procedure named `p`. */
export const procedure = (steps: string, settings = 'execution_mode = "auto"'): SopSeed => ({
  p: { toml: `[sop]\nname = "p"\ndescription = "A test"\n${settings}\n`, markdown: `# P\n\n## Steps\n\n${steps}\n` },
})

export const install = (seed: SopSeed, home = folder()): string => {
  for (const [name, { toml, markdown }] of Object.entries(seed)) {
    cpSync(folder({ "SOP.toml": toml, "SOP.md": markdown }), join(home, "sops", name), { recursive: true })
  }
  return home
}
