import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Runtime from "effect/Runtime"
import * as Scope from "effect/Scope"

type Method = (...args: ReadonlyArray<unknown>) => Effect.Effect<unknown, unknown>
export type AllMethods<S> = { readonly [K in keyof S]: (...args: never) => Effect.Effect<unknown, unknown, unknown> }

export type Load<I, R> = () => Promise<{ readonly layer: Layer.Layer<I, never, R> }>

/** Provides a service whose code is imported, and whose layer is built, when one of its methods first runs. */
export const onDemand = <I, S extends AllMethods<S>, R>(
  tag: Context.Tag<I, S>,
  load: Load<NoInfer<I>, R>,
): Layer.Layer<I, never, R> =>
  Layer.scoped(
    tag,
    Effect.gen(function* () {
      // Reserved now, so that the service is released before the ones that it depends on.
      const ownScope = yield* Effect.scopeWith((scope) => Scope.fork(scope, ExecutionStrategy.sequential))
      const fork = Runtime.runFork(yield* Effect.interruptible(Effect.runtime<R>()))
      const build = Effect.promise(load).pipe(
        Effect.flatMap(({ layer }) => Layer.buildWithScope(layer, ownScope)),
        Effect.map((context) => Context.get(context, tag)),
      )
      // It is built in the host's context, so that it holds nothing of its first caller and outlives them.
      let building: Fiber.RuntimeFiber<S> | undefined
      const service = Effect.suspend(() => Effect.flatten(Fiber.await((building ??= fork(build)))))
      const method =
        (name: string): Method =>
        (...args) =>
          Effect.flatMap(service, (built: object) => (Reflect.get(built, name) as Method)(...args))
      return new Proxy({} as S, {
        get: (_, name) => (typeof name === "string" && name !== "then" ? method(name) : undefined),
      })
    }),
  )
