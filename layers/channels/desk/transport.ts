import * as Effect from "effect/Effect"
import { ChannelError } from "../../../services/ChannelSource.ts"
import type { ChannelName } from "../../../services/config/channels.ts"
import { DeliveryError, type Transport } from "../../../services/Delivery.ts"
import type { Principal } from "../../../services/Principal.ts"
import type { StoreError } from "../../../services/StoreError.ts"
import type { Office } from "../office.ts"
import { makeReach, mayHear, refuse } from "../reach.ts"
import { threadKey } from "../routes.ts"

const asDeliveryError = Effect.mapError((error: ChannelError | StoreError) => {
  const isPassing = error._tag === "StoreError" || error.reason === "unreachable"
  return new DeliveryError({ reason: isPassing ? "unavailable" : "refused", message: error.message })
})

/** The way out for schedules and webhooks. Their senders try again with the same key, which the outbox posts once. */
export const transportOf = (office: Office, channel: ChannelName): Transport => {
  const { config, routes, outbox } = office
  const reach = makeReach(office)
  const senderOf = ({ audience, chat = "" }: Principal) =>
    Effect.map(routes.find(chat), (route) => ({ audience, route }))

  return {
    channel,
    resolve: Effect.fnUntraced(function* ({ to, thread }, principal) {
      const sender = { ...(yield* senderOf(principal)), postsTo: principal.postsTo }
      const named = /^[#@]/.test(to)
        ? yield* reach.find(channel, to.startsWith("#") ? "rooms" : "people", to, sender)
        : []
      const exact = named.filter(({ name }) => name.toLowerCase() === to.slice(1).toLowerCase())
      if (exact.length > 1)
        return yield* refuse(`${to} could be ${exact.map(({ id }) => id).join(" or ")}. Give the id.`)
      const place = yield* reach.placeOf({ channel, to: exact[0]?.id ?? to, thread }, sender)
      return { channel, to: place.room, thread }
    }, asDeliveryError),
    send: Effect.fnUntraced(function* ({ key, to: { to, thread }, text, principal }) {
      const sender = yield* senderOf(principal)
      const place = yield* reach.placeOf({ channel, to, thread }, sender)
      const own = sender.route?.place
      yield* outbox.queue(own && threadKey(own) === threadKey(place) ? own : place, { key: `delivery ${key}`, text })
      yield* outbox.flush(threadKey(place))
      const { isDelivered } = yield* outbox.outcomeOf(place, `delivery ${key}`)
      if (!isDelivered) yield* new ChannelError({ reason: "unreachable", message: `${channel} has not taken it yet.` })
    }, asDeliveryError),
    addressOf: Effect.fnUntraced(function* (session) {
      const route = yield* Effect.orDie(routes.find(session))
      if (route?.place.channel !== channel || !mayHear(yield* config.current(), route.place, route.principal.audience))
        return undefined
      return { channel, to: route.place.room, thread: route.place.thread }
    }),
  }
}
