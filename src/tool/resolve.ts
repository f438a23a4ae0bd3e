import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Caller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import type { CallRequest, Prepare, PreparedCall, Registration } from "../../services/ToolCalls.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { isTooDeep, tooDeep } from "../../services/nesting.ts"
import { availabilityOf, renewLease } from "./availability.ts"
import type { Registry } from "./registry.ts"

/** A call that ends before its tool runs. */
export interface Stopped {
  readonly outcome: "denied" | "invalid"
  readonly authority: string
  readonly error: string
}

export interface Resolved {
  readonly spec: ToolSpec
  readonly input: unknown
  readonly call: PreparedCall
}

const invalid = (error: string): Stopped => ({ outcome: "invalid", authority: "none", error })
export const denied = (authority: string, error: string): Stopped => ({ outcome: "denied", authority, error })

const find = (registry: Registry, request: CallRequest, caller: Caller): Either.Either<Registration, Stopped> => {
  const { name, origin, refusal } = request
  if (refusal !== undefined) return Either.left(denied("runtime", refusal))
  if (request.tool) return Either.right(request.tool)
  const listing = registry.find(name, caller, origin)
  if (!listing || listing.status !== "enabled") {
    const discovery = registry.nameOfRole("discovery", caller)
    const advice = origin === "model" && discovery ? ` Use a listed tool, or look for one with ${discovery}.` : ""
    const unknown = `There is no tool named ${JSON.stringify(name.slice(0, 100))}.${advice}`
    if (!listing) return Either.left(invalid(unknown))
    // A model is not told that a blocked tool exists.
    const hidden = origin === "model" && listing.status === "blocked"
    const error = hidden ? unknown : `${name} is not available (${listing.status}). ${listing.reason}`
    return Either.left(denied(`${listing.status}: ${listing.reason}`, error))
  }
  const availability = availabilityOf(listing.spec, caller)
  if (availability === "suspended") return Either.left(denied("suspended", `${name} is suspended for now.`))
  if (availability === "deferred" && origin === "model") {
    const discovery = registry.nameOfRole("discovery", caller)
    return Either.left(invalid(`${name} is not loaded.${discovery ? ` Load it with ${discovery} first.` : ""}`))
  }
  renewLease(listing.spec, caller)
  return Either.right(listing)
}

const decode = (spec: ToolSpec, prepare: Prepare, { input: given }: CallRequest): Either.Either<Resolved, Stopped> => {
  let input: unknown
  try {
    input = "value" in given ? given.value : JSON.parse(given.json.trim() || "{}")
  } catch (error) {
    return Either.left(invalid(`The arguments are not valid JSON (${String(error)}). Send the call again.`))
  }
  const call = isTooDeep(input) ? Either.left(tooDeep) : prepare(input)
  return Either.isRight(call)
    ? Either.right({ spec, input, call: call.right })
    : Either.left(invalid(`Invalid input for ${spec.name}: ${call.left}`))
}

const broken = (defect: unknown) => Effect.succeed(Either.left(invalid(messageOf(defect))))

/** The first two steps of the pipeline: find the tool for this caller, and decode its input. */
export const resolve = (
  registry: Registry,
  request: CallRequest,
  caller: Caller,
): Effect.Effect<Either.Either<Resolved, Stopped>> => {
  const found = find(registry, request, caller)
  if (Either.isLeft(found)) return Effect.succeed(Either.left(found.left))
  const { spec, load } = found.right
  return Effect.catchAllDefect(
    Effect.map(load, (prepare) => decode(spec, prepare, request)),
    broken,
  )
}
