import * as Predicate from "effect/Predicate"
import { type Generation, valueAt } from "../../services/config/Section.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import type { Installed } from "../../services/Installed.ts"
import type { Policy } from "../../services/Policy.ts"
import type { Principal } from "../../services/Principal.ts"
import type { Registration, ToolListing } from "../../services/ToolCalls.ts"
import type { Gate, ToolSpec } from "../../services/ToolSpec.ts"
import type { Entry } from "./catalog.ts"

export interface Judges {
  readonly policy: Policy["Type"]
  readonly installed: Installed["Type"]
}

export type Listed = ToolListing & Registration

const isOpen = (gate: Gate, generation: Generation) => {
  const value = valueAt(generation, gate.key)
  if (value === undefined) return gate.byDefault === true
  return Predicate.isObject(value) ? Object.keys(value).length > 0 : value !== false && value !== ""
}

const isSelected = (spec: ToolSpec, generation: Generation) => {
  if (spec.source !== "builtin" || spec.tier === 1 || spec.role === "paging" || spec.role === "discovery") return true
  const { optional } = toolsConfig.of(generation)
  return optional.includes("*") || [spec.name, ...(spec.aliases ?? [])].some((name) => optional.includes(name))
}

const statusOf = (
  { spec, setAside }: Entry,
  principal: Principal,
  generation: Generation,
  judges: Judges,
): ToolListing => {
  const blocked =
    principal.onlyTools?.some((name) => name === spec.name || spec.aliases?.includes(name)) === false
      ? "It is not among the tools given to this run."
      : judges.policy.blocks(spec, principal, generation)
  if (blocked !== undefined) return { spec, status: "blocked", reason: blocked }
  const gate = spec.gates?.find((each) => !isOpen(each, generation))
  if (gate) return { spec, status: "disabled", reason: gate.reason ?? `Set ${gate.key} in the config to enable it.` }
  if (!isSelected(spec, generation)) return { spec, status: "installed", reason: "Add it to tools.optional to use it." }
  if (setAside) return { spec, ...setAside }
  const missing = spec.prerequisites?.find((each) => !judges.installed.has(each, principal.searchPath))
  return missing
    ? { spec, status: "missing", reason: `Install it with: ${missing.install}` }
    : { spec, status: "enabled" }
}

/** Sorted by name, so that the order of registration never changes the prompt. */
export const listingsOf = (
  entries: ReadonlyArray<Entry>,
  principal: Principal,
  generation: Generation,
  judges: Judges,
): ReadonlyArray<Listed> => {
  const listings = entries
    .toSorted((a, b) => (a.spec.name < b.spec.name ? -1 : 1))
    .map((entry): Listed => ({ ...statusOf(entry, principal, generation, judges), load: entry.load }))
  const enabled = listings.filter(({ status }) => status === "enabled").map(({ spec }) => spec)
  if (enabled.some((spec) => spec.loaded === "deferred")) {
    if (enabled.some((spec) => spec.role === "discovery")) return listings
    // With no way to load them, deferred tools would be out of reach.
    return listings.map((listing) => ({ ...listing, spec: { ...listing.spec, loaded: "core" } }))
  }
  return listings.map((listing) =>
    listing.spec.role === "discovery" && listing.status === "enabled"
      ? { ...listing, status: "disabled", reason: "No tool is deferred." }
      : listing,
  )
}
