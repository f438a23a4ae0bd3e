import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Principal } from "./Principal.ts"

export class DeliveryError extends Data.TaggedError("DeliveryError")<{
  /** Only `unavailable` is worth another try. */
  readonly reason: "refused" | "unavailable"
  readonly message: string
}> {}

export interface ChannelAddress {
  readonly channel: string
  readonly to: string
  readonly thread?: string | undefined
}

export type Destination = ChannelAddress | { readonly session: string }

export interface Post<To = Destination> {
  /** The same on every try of one post, so that a repeat can be dropped. */
  readonly key: string
  readonly to: To
  readonly text: string
  readonly principal: Principal
}

/** A chat channel's way out. Both `resolve` and `send` must refuse an address that the principal may not post to. */
export interface Transport {
  readonly channel: string
  /** Turns what a person calls a place, such as `#ops`, into its lasting id. */
  readonly resolve: (address: ChannelAddress, principal: Principal) => Effect.Effect<ChannelAddress, DeliveryError>
  readonly send: (post: Post<ChannelAddress>) => Effect.Effect<void, DeliveryError>
  /** Where the people of a conversation read, if it lives in this channel. */
  readonly addressOf?: (session: string) => Effect.Effect<ChannelAddress | undefined>
}

export const describeDestination = (to: Destination): string =>
  "session" in to ? `conversation ${to.session}` : `${to.channel} ${to.to}`

/** Takes a message that no turn is waiting for to where a person reads it. It tries once: the sender keeps the record. */
export class Delivery extends Context.Tag("chela/Delivery")<
  Delivery,
  {
    /** Until the scope closes. */
    readonly register: (transport: Transport) => Effect.Effect<void, never, Scope.Scope>
    readonly resolve: (address: ChannelAddress, principal: Principal) => Effect.Effect<ChannelAddress, DeliveryError>
    /** A conversation gets it as a notice that starts no turn, and so does the channel that it lives in. */
    readonly send: (post: Post) => Effect.Effect<void, DeliveryError>
  }
>() {
  static readonly serviceKind = "host"
}
