import type { Caller } from "../../services/Caller.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import type { Availability } from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { catalogOf } from "./catalog.ts"

/** A loaded tool holds a lease: the number of further turns that it stays for. */
type Override = readonly [name: string, availability: Availability, lease?: number]

/** A conversation's changes to what is active, in the order in which they were made. Replaced, and never changed. */
export type Overrides = ReadonlyArray<Override>

const overridesNote = "tools.availability"
const turnNote = "tools.turn"
const none: Overrides = []

const isOverrides = (value: unknown): value is Overrides => Array.isArray(value) && value.every(Array.isArray)

/** The first look in each turn ages the leases. */
export const overridesOf = ({ notes, turnId }: Caller): Overrides => {
  const noted = notes?.get(overridesNote)
  if (!notes || !isOverrides(noted)) return none
  if (turnId === undefined || notes.get(turnNote) === turnId || noted.every((each) => each[2] === undefined))
    return noted
  const aged = noted.flatMap((each): Overrides =>
    each[2] === undefined ? [each] : each[2] > 0 ? [[each[0], each[1], each[2] - 1]] : [],
  )
  notes.set(turnNote, turnId)
  notes.set(overridesNote, aged)
  return aged
}

export const availabilityOf = (spec: ToolSpec, caller: Caller): Availability =>
  overridesOf(caller).find(([name]) => name === spec.name)?.[1] ?? (spec.loaded === "core" ? "active" : "deferred")

const leaseFor = (caller: Caller) =>
  catalogOf(caller, caller.generation) === "namzu" ? undefined : toolsConfig.of(caller.generation).lease_turns

/** Past the cap, the loaded tools that have gone longest without use are dropped. */
export const setAvailability = (caller: Caller, specs: ReadonlyArray<ToolSpec>, availability: Availability): void => {
  const lease = availability === "active" ? leaseFor(caller) : undefined
  const made = specs.map(({ name, loaded }): Override =>
    lease === undefined || loaded === "core" ? [name, availability] : [name, availability, lease],
  )
  const merged = [...new Map([...overridesOf(caller), ...made].map((each) => [each[0], each])).values()]
  const keep = (each: Override) => (made.includes(each) ? Number.MAX_SAFE_INTEGER : (each[2] ?? 0))
  const dropped = merged
    .filter((each) => each[2] !== undefined)
    .toSorted((a, b) => keep(a) - keep(b))
    .slice(0, -toolsConfig.of(caller.generation).max_loaded)
  if (caller.turnId !== undefined) caller.notes?.set(turnNote, caller.turnId)
  caller.notes?.set(
    overridesNote,
    merged.filter((each) => !dropped.includes(each)),
  )
}

/** Using a loaded tool renews its lease. */
export const renewLease = (spec: ToolSpec, caller: Caller): void => {
  const lease = spec.loaded === "core" ? undefined : overridesOf(caller).find(([name]) => name === spec.name)?.[2]
  if (lease !== undefined && lease !== leaseFor(caller)) setAvailability(caller, [spec], "active")
}
