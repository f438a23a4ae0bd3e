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

const failureOf = (cause: Cause.Cause<unknown>) =>
  failure(Cause.isInterruptedOnly(cause) ? "The tool stopped itself." : messageOf(Cause.squash(cause)))

type AnyFiber = Fiber.RuntimeFiber<unknown, unknown>

const runtimeOf = <R>(parent: AnyFiber, context: Context.Context<R>) =>
  Runtime.make({ context, runtimeFlags, fiberRefs: parent.getFiberRefs() })

/** The fiber is born confined. Providing each part around the work would cost more than the rest of the pipeline. */
const launchFrom =
  (parent: AnyFiber, caller: Caller, scope: Scope.Scope): StartWork =>
  (work, services) => {
    const defaults = Context.add(parent.currentDefaultServices, ConfigProvider.ConfigProvider, noConfig)
    return Runtime.runFork(runtimeOf(parent, Context.add(services, Scope.Scope, scope)), work, {
      updateRefs: (refs, id) =>
        FiberRefs.updateManyAs(refs, {
          entries: [
            [callerRef, [[id, caller]]],
            [DefaultServices.currentServices, [[id, defaults]]],
          ],
        }),
    })
  }

const conclude = (scope: Scope.CloseableScope, exit: Exit.Exit<ToolResult, unknown>) =>
  Effect.matchCause(Scope.close(scope, exit), {
    onSuccess: () => (Exit.isSuccess(exit) ? exit.value : failureOf(exit.cause)),
    onFailure: failureOf,
  })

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
        if (ended) return conclude(scope, ended)

        const deadlineMs = call.timeoutMs ?? toolsConfig.of(caller.generation).timeout_secs * 1000
        const stop = Effect.flatMap(Fiber.interrupt(fiber), (exit) => conclude(scope, exit))
        const timer = Runtime.runFork(runtimeOf(parent, Context.empty()), Effect.sleep(deadlineMs))
        const first = Effect.async<Exit.Exit<ToolResult, unknown> | undefined>((resume) => {
          fiber.addObserver((exit) => resume(Effect.succeed(exit)))
          timer.addObserver(() => resume(Effect.succeed(undefined)))
        })
        return Effect.flatMap(Effect.exit(restore(first)), (waited) => {
          timer.unsafeInterruptAsFork(parent.id())
          if (Exit.isFailure(waited)) return Effect.zipRight(stop, Effect.failCause(waited.cause))
          return waited.value ? conclude(scope, waited.value) : Effect.as(stop, timedOut(call, deadlineMs))
        })
      }),
    ),
  )
