import * as Effect from "effect/Effect"
import { Delivery, type Post, type Transport } from "../../services/Delivery.ts"
import { makeDelivery } from "../delivery/Delivery.ts"
import { mock } from "./mock.ts"

/** Every conversation, and every address of these channels, takes a post. */
export const mockDelivery = (channels: ReadonlyArray<string> = []) => {
  /** Those accepted, in order. */
  const posts: Array<Post> = []
  const send = (post: Post) => Effect.sync(() => void posts.push(post))
  const transports = channels.map((channel): Transport => ({
    channel,
    send,
    resolve: (address) => Effect.succeed(address),
  }))
  return {
    posts,
    ...mock(
      Delivery,
      makeDelivery(send, (text) => text, Effect.succeed(transports)),
    ),
  }
}
