import * as Effect from "effect/Effect"
import type { Caller } from "../../services/Caller.ts"
import type { Generation } from "../../services/config/Section.ts"
import type { Principal } from "../../services/Principal.ts"
import { DuplicateTool, type Offer, type Registration, type ToolListing } from "../../services/ToolCalls.ts"
import type { CallOrigin } from "../../services/Receipt.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { availabilityOf, type Overrides, overridesOf } from "./availability.ts"
import { catalogOf, entriesIn } from "./catalog.ts"
import { type Judges, type Listed, listingsOf } from "./status.ts"

/** The registry as one kind of principal sees it under one config. */
interface View {
  readonly listings: ReadonlyMap<string, Listed>
  /** The same, without the means to run them. */
  readonly list: ReadonlyArray<ToolListing>
  readonly enabled: ReadonlyArray<ToolSpec>
  /** Keyed by a conversation's overrides, which are replaced and never changed. */
  readonly offers: WeakMap<Overrides, Offer>
}

const maxViews = 256

const keyOf = ({ name, catalog = "default" }: ToolSpec) => `${catalog} ${name}`

export type Registry = ReturnType<typeof makeRegistry>

export const makeRegistry = (judges: Judges) => {
  const tools = new Map<string, Registration>()
  let views = new WeakMap<Generation, Map<string, View>>()

  const register = (added: ReadonlyArray<Registration>) =>
    Effect.acquireRelease(
      Effect.suspend(() => {
        const names = new Set(tools.keys())
        for (const { spec } of added) {
          if (names.has(keyOf(spec))) return new DuplicateTool({ message: `Two tools are named "${spec.name}".` })
          names.add(keyOf(spec))
        }
        for (const tool of added) tools.set(keyOf(tool.spec), tool)
        views = new WeakMap()
        return Effect.void
      }),
      () =>
        Effect.sync(() => {
          for (const { spec } of added) tools.delete(keyOf(spec))
          views = new WeakMap()
        }),
    )

  const viewOf = (principal: Principal, generation: Generation): View => {
    const { audience, agent, catalog, onlyTools, searchPath } = principal
    const isPlain = (agent ?? catalog ?? onlyTools ?? searchPath) === undefined
    const key = isPlain ? audience : JSON.stringify([audience, agent, catalog, onlyTools, searchPath])
    const known = views.get(generation) ?? new Map<string, View>()
    const cached = known.get(key)
    if (cached) return cached
    const entries = entriesIn([...tools.values()], catalogOf(principal, generation), generation)
    const listings = listingsOf(entries, principal, generation, judges)
    const view: View = {
      listings: new Map(listings.map((listing) => [listing.spec.name, listing])),
      list: listings.map(({ spec, status, reason }) =>
        reason === undefined ? { spec, status } : { spec, status, reason },
      ),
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
    /** A skill, procedure or schedule names tools as the default catalog does, whichever the conversation uses. */
    find: (name: string, caller: Caller, origin: CallOrigin) => {
      const isStored = origin === "skill" || origin === "sop" || origin === "schedule"
      return viewOf(isStored ? { ...caller, catalog: "default" } : caller, caller.generation).listings.get(name)
    },
    list: (principal: Principal, generation: Generation) => viewOf(principal, generation).list,
    nameOfRole: (role: NonNullable<ToolSpec["role"]>, caller: Caller) =>
      viewOf(caller, caller.generation).enabled.find((spec) => spec.role === role)?.name,
  }
}
