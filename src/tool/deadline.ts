import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Runtime from "effect/Runtime"
import { type Caller, withCaller } from "../../services/Caller.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import type { PreparedCall } from "../../services/ToolCalls.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"
import { describeCause } from "./describeCause.ts"
import { failure } from "./record.ts"

const resultOf = (exit: Exit.Exit<ToolResult, unknown>) => {
  if (Exit.isSuccess(exit)) return exit.value
  return failure(
    Cause.isInterruptedOnly(exit.cause) ? "The tool stopped itself." : describeCause(Cause.squash(exit.cause)),
  )
}

/** Runs a tool in a fiber and a scope of its own, under its deadline. Nothing but interruption gets past here. */
export const runToResult = (call: PreparedCall, caller: Caller): Effect.Effect<ToolResult> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.flatMap(Effect.runtime(), (runtime) => {
      const fiber = Runtime.runFork(runtime, Effect.interruptible(withCaller(Effect.scoped(call.run), caller)))
      // A tool that never waited has ended by now, and needs no timer.
      const ended = fiber.unsafePoll()
      if (ended) return Effect.succeed(resultOf(ended))
      const duration = call.timeoutMs ?? toolsConfig.of(caller.generation).timeout_secs * 1000
      const partly = call.traits.readOnly ? "" : " It may have had part of its effect."
      const onTimeout = () => failure(`Timed out after ${duration / 1000} s.${partly} Try a smaller request.`)
      return Effect.ensuring(
        restore(Effect.timeoutTo(Fiber.await(fiber), { duration, onSuccess: resultOf, onTimeout })),
        Fiber.interrupt(fiber),
      )
    }),
  )
