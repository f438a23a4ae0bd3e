import { reachOf, serviceName, type ServiceTag } from "../../services/Service.ts"
import { firstChars } from "../../services/text.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { digest } from "../digest.ts"

const maxNameChars = 64
const maxDescriptionChars = 4000

/** `FAMILY__TOOL`. A name that had to be changed ends in a hash of the original, so it is distinct and stable. */
export const outsideName = (family: string, tool: string): string => {
  const name = `${family}__${tool}`
  const legal = name.replaceAll(/[^\w-]/g, "_")
  if (legal === name && name.length <= maxNameChars) return name
  return `${legal.slice(0, maxNameChars - 9)}_${digest(name).slice(0, 8)}`
}

interface Outside extends Pick<ToolSpec, "source" | "description" | "parameters" | "asks"> {
  readonly family: string
  readonly tool: string
  readonly needs: ReadonlyArray<ServiceTag>
  readonly traits?: Partial<ToolSpec["traits"]>
}

/** The spec of a tool that a server, skill or plugin brings. */
export const outsideSpec = ({ tool, needs, traits, description, ...rest }: Outside): ToolSpec => ({
  ...rest,
  name: outsideName(rest.family, tool),
  description: firstChars(description, maxDescriptionChars),
  tier: needs.some(({ serviceKind }) => serviceKind === "host") ? 2 : 3,
  needs: needs.map(serviceName),
  reach: reachOf(needs),
  traits: { readOnly: false, destructive: false, concurrent: false, repeatable: false, ...traits },
  loaded: "deferred",
})
