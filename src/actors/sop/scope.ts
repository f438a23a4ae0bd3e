import type { SopStep } from "../../../services/Sop.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"

/** A group is the tools that reach one of its services, whatever they are called. */
const groups = new Map(
  Object.entries({
    fs: ["Files", "Workspace"],
    filesystem: ["Files", "Workspace"],
    web: ["Http"],
    network: ["Http"],
    terminal: ["Shell", "Terminals"],
    shell: ["Shell", "Terminals"],
    sop: ["SopEngine"],
    "sop-control": ["SopEngine"],
    sop_control: ["SopEngine"],
  }),
)

const grouped = new Set([...groups.values()].flat())

const isCalled = (entry: string, { name, aliases = [] }: ToolSpec) =>
  [name, ...aliases].some((each) => each.toLowerCase() === entry.toLowerCase())
const servicesOf = (entry: string) => groups.get(entry.toLowerCase()) ?? []

export const covers = (entry: string, spec: ToolSpec): boolean =>
  isCalled(entry, spec) || servicesOf(entry).some((service) => spec.reach.includes(service))

/** A tool in two groups needs both, so that `fs` alone never brings one that uploads files. */
const isAllowed = (allow: ReadonlyArray<string>, spec: ToolSpec) => {
  const [wanted, given] = [spec.reach.filter((service) => grouped.has(service)), allow.flatMap(servicesOf)]
  return (
    allow.some((entry) => isCalled(entry, spec)) ||
    (wanted.length > 0 && wanted.every((service) => given.includes(service)))
  )
}

/** A step can page and find the tools that it has, and can never steer a run. */
export const isInScope = ({ allow, deny = [] }: SopStep, spec: ToolSpec): boolean =>
  !spec.needs.includes("SopEngine") &&
  !deny.some((entry) => covers(entry, spec)) &&
  (spec.role !== undefined || allow === undefined || isAllowed(allow, spec))
