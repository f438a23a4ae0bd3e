// Stands in for src/tool/Tool.ts in the files of src/tools, and notes on the running test what each call showed.
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { getCurrentTest } from "vitest/suite"
import { serviceName } from "../../../services/Service.ts"
import type { Prepare } from "../../../services/ToolCalls.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import * as Tool from "../../../src/tool/Tool.ts"
import { needUse, usesOfCall, usesOfRefusal } from "./uses.ts"

export * from "../../../src/tool/Tool.ts"

const note = (...uses: ReadonlyArray<string>) => {
  const meta = getCurrentTest()?.meta
  if (meta) meta.toolUses = [...new Set([...(meta.toolUses ?? []), ...uses])]
}

/** Taking a service from the context is no use of it. Taking one of its members is. */
const watched = (service: object, use: string) =>
  new Proxy(service, {
    get: (target, key) => {
      if (typeof key === "string" && !key.startsWith("_")) note(use)
      return Reflect.get(target, key)
    },
  })

const noting =
  (spec: ToolSpec) =>
  (prepare: Prepare): Prepare =>
  (input) => {
    const ended = (success: boolean) => note(...usesOfCall(spec, input, success))
    return Either.mapBoth(prepare(input), {
      onLeft: (why) => (note(...usesOfRefusal(spec, input)), why),
      onRight: (call) => ({
        ...call,
        start: (launch) => {
          const fiber = call.start(launch)
          // A defect or an interruption is neither outcome.
          fiber.addObserver((exit) => {
            if (Exit.isSuccess(exit)) ended(exit.value.success)
            else if (Cause.isFailure(exit.cause)) ended(false)
          })
          return fiber
        },
      }),
    })
  }

export const make: typeof Tool.make = (definition) => {
  const tool = Tool.make(definition)
  return {
    ...tool,
    bind: (services) => {
      const all = new Map(services.unsafeMap)
      for (const tag of tool.needs) {
        if (all.has(tag.key)) all.set(tag.key, watched(all.get(tag.key), needUse(tool.spec, serviceName(tag))))
      }
      const { spec, load } = tool.bind(Context.unsafeMake(all))
      return { spec, load: Effect.map(load, noting(spec)) }
    },
  }
}
