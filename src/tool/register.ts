import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type DuplicateTool, ToolCalls } from "../../services/ToolCalls.ts"
import type { Needing } from "./Tool.ts"

/** Requires every service that the tools need, which is what makes a forgotten one a compile error. */
export const register = <R>(
  tools: ReadonlyArray<Needing<R>>,
): Effect.Effect<void, DuplicateTool, R | ToolCalls | Scope.Scope> =>
  Effect.gen(function* () {
    const services = yield* Effect.context<R>()
    yield* (yield* ToolCalls).register(tools.map((tool) => tool.bind(services)))
  })
