import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { Approvals } from "../../services/Approvals.ts"
import { type Caller, callerWith, currentCaller } from "../../services/Caller.ts"
import { isTooDeep } from "../../services/nesting.ts"
import { Installed } from "../../services/Installed.ts"
import { Policy } from "../../services/Policy.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Spills } from "../../services/Spills.ts"
import { type CallRequest, ToolCalls } from "../../services/ToolCalls.ts"
import { setAvailability } from "./availability.ts"
import { runToResult } from "./deadline.ts"
import { makePermit } from "./permit.ts"
import { makePresent } from "./present.ts"
import { CallEntry, failure } from "./record.ts"
import { makeRegistry } from "./registry.ts"
import { resolve } from "./resolve.ts"

const make = Effect.gen(function* () {
  const policy = yield* Policy
  const redactor = yield* Redactor
  const registry = makeRegistry({ policy, installed: yield* Installed })
  const permit = makePermit(policy, yield* Approvals)
  const present = makePresent(registry, redactor, yield* Spills)

  const run = Effect.fnUntraced(function* (request: CallRequest, caller: Caller, entry: CallEntry) {
    const resolved = yield* resolve(registry, request, caller)
    const admitted = Either.isLeft(resolved)
      ? Either.left(resolved.left)
      : yield* permit(resolved.right, request.id, caller)
    entry.authority = redactor.redact(Either.isLeft(admitted) ? admitted.left.authority : admitted.right.authority)
    if (Either.isLeft(admitted)) {
      return entry.close(admitted.left.outcome, yield* present(failure(admitted.left.error), request.id, caller))
    }
    const { call, clears } = admitted.right
    if (!call.traits.readOnly) {
      yield* caller.log.commit({ type: "intent", facts: entry.facts() })
      entry.hasStarted = true
    }
    const result = yield* runToResult(call, { ...caller, callId: request.id, cleared: clears })
    return entry.close(
      result.success ? "succeeded" : "failed",
      yield* present(result, request.id, caller, request.whole),
    )
  })

  const callAs = (request: CallRequest, caller: Caller) => {
    const { input: given } = request
    const input = "json" in given ? given.json : isTooDeep(given.value) ? "" : (JSON.stringify(given.value) ?? "")
    const entry = new CallEntry(request, caller, redactor.redact(input))
    const running = run(request, caller, entry)
    // A conversation closes its model's calls itself, or keeps them to resume.
    if (request.origin === "model" && caller.park) return running
    return Effect.onInterrupt(running, () => Effect.sync(() => entry.closeInterrupted()))
  }

  return ToolCalls.of({
    register: registry.register,
    list: (principal, generation) => Effect.sync(() => registry.list(principal, generation)),
    offer: () => callerWith((caller) => Effect.succeed(registry.offer(caller))),
    setAvailability: (names, availability) =>
      Effect.map(currentCaller, (caller) => {
        const specs = names.flatMap((name) => registry.find(name, caller, "model")?.spec ?? [])
        setAvailability(caller, specs, availability)
      }),
    isConcurrent: (request) =>
      callerWith((caller) =>
        Effect.map(
          resolve(registry, request, caller),
          (found) => Either.isRight(found) && found.right.call.traits.concurrent,
        ),
      ),
    call: (request) => callerWith((caller) => callAs(request, caller)),
  })
})

/** Starts empty: tools are registered last, because some of them call tools or start agents. */
export const layer: Layer.Layer<ToolCalls, never, Policy | Approvals | Redactor | Spills | Installed> = Layer.effect(
  ToolCalls,
  make,
)
