import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { type DuplicateTool, type Registration, ToolCalls } from "../../services/ToolCalls.ts"

const warn = ({ message }: DuplicateTool) => Effect.logWarning(`${message} The later one is left out.`)

/** Gives a function that puts a set of tools in the registry, in place of the set that it put there before. */
export const makeShelf = Effect.gen(function* () {
  const { register } = yield* ToolCalls
  const owner = yield* Effect.scope
  const { withPermits } = yield* Effect.makeSemaphore(1)
  let held: Scope.CloseableScope | undefined
  const oneByOne = (tools: ReadonlyArray<Registration>) =>
    Effect.forEach(tools, (tool) => Effect.catchAll(register([tool]), warn), { discard: true })

  return (tools: ReadonlyArray<Registration>): Effect.Effect<void> =>
    Effect.gen(function* () {
      if (held) yield* Scope.close(held, Exit.void)
      held = yield* Scope.fork(owner, ExecutionStrategy.sequential)
      yield* register(tools).pipe(
        Effect.orElse(() => oneByOne(tools)),
        Scope.extend(held),
      )
    }).pipe(Effect.uninterruptible, withPermits(1))
})
