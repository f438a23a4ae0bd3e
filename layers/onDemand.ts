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

/** A service whose code is imported, and whose layer is built, when one of its methods first runs. */
export const onDemand = <I, S extends AllMethods<S>, R>(
  tag: Context.Tag<I, S>,
  load: Load<NoInfer<I>, R>,
): Effect.Effect<S, never, R | Scope.Scope> =>
  Effect.zipWith(
    // Reserved now, so that the service is released before the ones that it depends on.
    Effect.scopeWith((scope) => Scope.fork(scope, ExecutionStrategy.sequential)),
    Effect.runtime<R>(),
    (ownScope, host) => {
      let built: object | undefined
      let building: Fiber.RuntimeFiber<object> | undefined
      // It is built in the host's context, so that it holds nothing of its first caller and outlives them.
      const build = () =>
        Effect.promise(load).pipe(
          Effect.flatMap(({ layer }) => Layer.buildWithScope(layer, ownScope)),
          Effect.map((context): object => (built = Context.get(context, tag))),
          Effect.interruptible,
          Runtime.runFork(host),
        )
      const method =
        (name: string): Method =>
        (...args) => {
          const call = (service: object) => (Reflect.get(service, name) as Method)(...args)
          return Effect.suspend(() =>
            built ? call(built) : Effect.flatMap(Effect.flatten(Fiber.await((building ??= build()))), call),
          )
        }
      return new Proxy({} as S, {
        get: (_, name) => (typeof name === "string" && name !== "then" ? method(name) : undefined),
      })
    },
  )
