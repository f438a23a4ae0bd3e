import type { ServiceTag } from "../../services/Service.ts"
import type { Tier } from "../../services/ToolSpec.ts"

type Has<Needs extends ReadonlyArray<ServiceTag>, Kind> = [Extract<Needs[number], { serviceKind: Kind }>] extends [
  never,
]
  ? false
  : true

/** Any host service makes tier 2; otherwise any kernel service makes tier 1; otherwise tier 3. */
export type TierOf<Needs extends ReadonlyArray<ServiceTag>> =
  Has<Needs, "host"> extends true ? 2 : Has<Needs, "kernel"> extends true ? 1 : 3

export function tierOf<const Needs extends ReadonlyArray<ServiceTag>>(needs: Needs): TierOf<Needs>
export function tierOf(needs: ReadonlyArray<ServiceTag>): Tier {
  if (needs.some((tag) => tag.serviceKind === "host")) return 2
  return needs.some((tag) => tag.serviceKind === "kernel") ? 1 : 3
}
