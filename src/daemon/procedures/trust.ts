import { join } from "node:path"
import { isWithin } from "../../../layers/paths.ts"
import { locate } from "../../../layers/policy/places.ts"
import type { Generation } from "../../../services/config/Section.ts"
import { securityConfig } from "../../../services/config/security.ts"
import { sopConfig } from "../../../services/config/sop.ts"

/** Whoever can write a cron or file trigger gets Personal runs, so its folder must be out of every tool's reach. */
export const isOutOfReach = (home: string, generation: Generation, folder: string): boolean => {
  const real = locate(join(sopConfig.of(generation).sops_dir || "sops", folder), home)
  const isUnder = (root: string) => {
    const found = locate(root, undefined)
    return found !== undefined && real !== undefined && isWithin(found, real)
  }
  return (
    securityConfig.of(generation).protected_paths.some(isUnder) ||
    (isUnder(home) && !["workspaces", "sessions"].some((open) => isUnder(join(home, open))))
  )
}
