import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"

/** The service that was provided from outside if there is one, else this layer's. */
export const orDefault = <I, S, E, R>(
  tag: Context.Tag<I, S>,
  fallback: Layer.Layer<NoInfer<I>, E, R>,
): Layer.Layer<I, E, R> =>
  Layer.unwrapEffect(
    Effect.map(
      Effect.serviceOption(tag),
      Option.match({ onNone: () => fallback, onSome: (service) => Layer.succeed(tag, service) }),
    ),
  )
