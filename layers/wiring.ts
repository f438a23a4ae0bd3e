import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { type AllMethods, type Load, onDemand } from "./onDemand.ts"

/**
 * Services built one after another, each on those before it.
 * A chain of `Layer.provideMerge` means the same, but pays for a fiber, a scope and a memo entry at each link.
 */
export type Wiring<Out, E, In> = Effect.Effect<Context.Context<Out>, E, In | Scope.Scope>

export const extend =
  <Added, E, R>(make: Wiring<Added, E, R>) =>
  <Out, E2, In>(below: Wiring<Out, E2, In>): Wiring<Out | Added, E | E2, In | Exclude<R, Out>> =>
    Effect.flatMap(below, (built) => Effect.map(Effect.provide(make, built), (added) => Context.merge(built, added)))

const unlessProvided = <I, S, E, R>(tag: Context.Tag<I, S>, make: Wiring<I, E, R>) =>
  extend<I, E, R>(
    Effect.flatMap(Effect.serviceOption(tag), (given) =>
      given._tag === "Some" ? Effect.succeed(Context.make(tag, given.value)) : make,
    ),
  )

/** Builds a layer on top of the services before it. */
export const build = <Added, E, R>(layer: Layer.Layer<Added, E, R>) => extend<Added, E, R>(Layer.build(layer))

/** Adds a service, unless one was provided from outside. It is how any service is swapped. */
export const add = <I, S, E, R>(tag: Context.Tag<I, S>, layer: Layer.Layer<NoInfer<I>, E, R>) =>
  unlessProvided<I, S, E, R>(tag, Layer.build(layer))

/** Likewise, for a service that an ordinary turn may never use. */
export const addLazily = <I, S extends AllMethods<S>, R>(tag: Context.Tag<I, S>, load: Load<NoInfer<I>, R>) =>
  unlessProvided<I, S, never, R>(
    tag,
    Effect.map(onDemand(tag, load), (service) => Context.make(tag, service)),
  )
