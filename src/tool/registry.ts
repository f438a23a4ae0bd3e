import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Caller } from "../../services/Caller.ts"
import type { Generation } from "../../services/config/Section.ts"
import type { Principal } from "../../services/Principal.ts"
import {
  type Availability,
  DuplicateTool,
  type Offer,
  type Registration,
  type ToolListing,
} from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { type Judges, listingsOf } from "./status.ts"

/** The registry as one kind of principal sees it under one config. */
interface View {
  readonly listings: ReadonlyMap<string, ToolListing>
  readonly enabled: ReadonlyArray<ToolSpec>
  /** Keyed by a conversation's overrides, which are replaced and never changed. */
  readonly offers: WeakMap<Overrides, Offer>
}

/** In the order in which they were made. */
type Overrides = ReadonlyArray<readonly [name: string, availability: Availability]>

const overridesNote = "tools.availability"
const noOverrides: Overrides = []
const maxViews = 256

const isOverrides = (value: unknown): value is Overrides => Array.isArray(value) && value.every(Predicate.isTupleOf(2))

const overridesOf = (caller: Caller): Overrides => {
  const note = caller.notes?.get(overridesNote)
  return isOverrides(note) ? note : noOverrides
}

export const availabilityOf = (spec: ToolSpec, caller: Caller): Availability =>
  overridesOf(caller).find(([name]) => name === spec.name)?.[1] ?? (spec.loaded === "core" ? "active" : "deferred")

export const setAvailability = (caller: Caller, names: ReadonlyArray<string>, availability: Availability): void => {
  const merged = new Map([...overridesOf(caller), ...names.map((name) => [name, availability] as const)])
  caller.notes?.set(overridesNote, [...merged])
}

export type Registry = ReturnType<typeof makeRegistry>

export const makeRegistry = (judges: Judges) => {
  const tools = new Map<string, Registration>()
  let views = new WeakMap<Generation, Map<string, View>>()

  const register = (added: ReadonlyArray<Registration>) =>
    Effect.acquireRelease(
      Effect.suspend(() => {
        const names = new Set(tools.keys())
        for (const { spec } of added) {
          if (names.has(spec.name)) return new DuplicateTool({ message: `Two tools are named "${spec.name}".` })
          names.add(spec.name)
        }
        for (const tool of added) tools.set(tool.spec.name, tool)
        views = new WeakMap()
        return Effect.void
      }),
      () =>
        Effect.sync(() => {
          for (const { spec } of added) tools.delete(spec.name)
          views = new WeakMap()
        }),
    )

  const viewOf = (principal: Principal, generation: Generation): View => {
    const { audience, agent, catalog, onlyTools, searchPath } = principal
    const key = JSON.stringify([audience, agent, catalog, onlyTools, searchPath])
    const known = views.get(generation) ?? new Map<string, View>()
    const cached = known.get(key)
    if (cached) return cached
    const specs = [...tools.values()].map((tool) => tool.spec)
    const listings = listingsOf(specs, principal, generation, judges)
    const view: View = {
      listings: new Map(listings.map((listing) => [listing.spec.name, listing])),
      enabled: listings.filter(({ status }) => status === "enabled").map(({ spec }) => spec),
      offers: new WeakMap(),
    }
    if (known.size >= maxViews) known.clear()
    views.set(generation, known.set(key, view))
    return view
  }

  const offer = (caller: Caller): Offer => {
    const view = viewOf(caller, caller.generation)
    const overrides = overridesOf(caller)
    const cached = view.offers.get(overrides)
    if (cached) return cached
    const isShown = (spec: ToolSpec) => availabilityOf(spec, caller) !== "deferred"
    // Loaded tools go last, in the order of loading, so that each load keeps the start of the prompt.
    const position = (spec: ToolSpec) => (spec.loaded === "core" ? -1 : overrides.findIndex(([n]) => n === spec.name))
    const made = {
      shown: view.enabled.filter(isShown).toSorted((a, b) => position(a) - position(b)),
      deferred: view.enabled.filter((spec) => !isShown(spec)),
    }
    view.offers.set(overrides, made)
    return made
  }

  return {
    register,
    offer,
    get: (name: string) => tools.get(name),
    listings: (principal: Principal, generation: Generation) => viewOf(principal, generation).listings,
    nameOfRole: (role: NonNullable<ToolSpec["role"]>, caller: Caller) =>
      viewOf(caller, caller.generation).enabled.find((spec) => spec.role === role)?.name,
  }
}
