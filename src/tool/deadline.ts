import * as Cause from "effect/Cause"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Context from "effect/Context"
import * as DefaultServices from "effect/DefaultServices"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberRefs from "effect/FiberRefs"
import * as Runtime from "effect/Runtime"
import * as RuntimeFlags from "effect/RuntimeFlags"
import * as Scope from "effect/Scope"
import { type Caller, callerRef } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import type { StartWork, PreparedCall } from "../../services/ToolCalls.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"
import { failure } from "./record.ts"

const noConfig = ConfigProvider.fromMap(new Map())
const runtimeFlags = RuntimeFlags.make(RuntimeFlags.Interruption, RuntimeFlags.CooperativeYielding)

const resultOf = (exit: Exit.Exit<ToolResult, unknown>) => {
  if (Exit.isSuccess(exit)) return exit.value
  return failure(Cause.isInterruptedOnly(exit.cause) ? "The tool stopped itself." : messageOf(Cause.squash(exit.cause)))
}

type AnyFiber = Fiber.RuntimeFiber<unknown, unknown>

const runtimeOf = <R>(parent: AnyFiber, context: Context.Context<R>) =>
  Runtime.make({ context, runtimeFlags, fiberRefs: parent.getFiberRefs() })

/** The fiber is born confined. Providing each part around the work would cost more than the rest of the pipeline. */
const launchFrom =
  (parent: AnyFiber, caller: Caller, scope: Scope.CloseableScope): StartWork =>
  (work, services) => {
    const defaults = Context.add(parent.currentDefaultServices, ConfigProvider.ConfigProvider, noConfig)
    // Its clean-up is the tool's code too, so it runs in the same fiber.
    const scoped = Effect.onExit(work, (exit) => Scope.close(scope, exit))
    return Runtime.runFork(runtimeOf(parent, Context.add(services, Scope.Scope, scope)), scoped, {
      updateRefs: (refs, id) =>
        FiberRefs.updateManyAs(refs, {
          entries: [
            [callerRef, [[id, caller]]],
            [DefaultServices.currentServices, [[id, defaults]]],
          ],
        }),
    })
  }

const timedOut = ({ traits }: PreparedCall, afterMs: number) => {
  const partly = traits.readOnly ? "" : " It may have had part of its effect."
  return failure(`Timed out after ${afterMs / 1000} s.${partly} Try a smaller request.`)
}

/** Runs a tool in a fiber and a scope of its own, under its deadline. Nothing but interruption gets past here. */
export const runToResult = (call: PreparedCall, caller: Caller): Effect.Effect<ToolResult> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.flatMap(Scope.make(), (scope) =>
      Effect.withFiberRuntime((parent) => {
        const fiber = call.start(launchFrom(parent, caller, scope))
        // A tool that never waited has ended by now, and needs no timer.
        const ended = fiber.unsafePoll()
        if (ended) return Effect.succeed(resultOf(ended))

        const deadlineMs = call.timeoutMs ?? toolsConfig.of(caller.generation).timeout_secs * 1000
        const stop = Fiber.interrupt(fiber)
        const timer = Runtime.runFork(runtimeOf(parent, Context.empty()), Effect.sleep(deadlineMs))
        const first = Effect.async<Exit.Exit<ToolResult, unknown> | undefined>((resume) => {
          fiber.addObserver((exit) => resume(Effect.succeed(exit)))
          timer.addObserver(() => resume(Effect.succeed(undefined)))
        })
        return Effect.flatMap(Effect.exit(restore(first)), (waited) => {
          timer.unsafeInterruptAsFork(parent.id())
          if (Exit.isFailure(waited)) return Effect.zipRight(stop, Effect.failCause(waited.cause))
          return waited.value ? Effect.succeed(resultOf(waited.value)) : Effect.as(stop, timedOut(call, deadlineMs))
        })
      }),
    ),
  )
