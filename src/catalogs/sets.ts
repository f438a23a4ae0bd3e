import * as Tool from "../tool/Tool.ts"
import { namzuTools, netclawTools } from "./manifest.gen.ts"

const { read_file, ls, glob, grep, search_tools, edit, write_file, bash } = namzuTools

/** namzu's eight tools, by name and as its two usual sets. */
export const namzu = {
  tools: namzuTools,
  builtins: Object.values(namzuTools),
  /** Reading and searching are active. The tools that change things are loaded when the model looks for them. */
  conservative: [
    read_file,
    ls,
    glob,
    grep,
    search_tools,
    Tool.deferred(edit),
    Tool.deferred(write_file),
    Tool.deferred(bash),
  ],
}

export const netclaw = { tools: netclawTools, builtins: Object.values(netclawTools) }

/** Both, for a runtime whose callers choose with `catalog`. */
export const otherCatalogs = [
  ...namzu.builtins.map((tool) => Tool.inCatalog<Tool.NeedsOf<typeof tool>>("namzu", tool)),
  ...netclaw.builtins.map((tool) => Tool.inCatalog<Tool.NeedsOf<typeof tool>>("netclaw", tool)),
]
