import * as Effect from "effect/Effect"
import { channelNames, channelsConfig } from "../../services/config/channels.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { DeliveryError, type Transport } from "../../services/Delivery.ts"
import { isPaused } from "../backup/paused.ts"
import { Home } from "../Home.ts"

const everyTransport = Effect.gen(function* () {
  const [{ platforms }, { makeOffice }, { transportOf }] = yield* Effect.promise(() =>
    Promise.all([
      import("../channels/clients.ts"),
      import("../channels/office.ts"),
      import("../channels/desk/transport.ts"),
    ]),
  )
  const [office, { directory }] = [yield* makeOffice(platforms), yield* Home]
  const paused = new DeliveryError({
    reason: "unavailable",
    message: 'Channels are paused until "chela backup resume".',
  })
  return channelNames.map((channel): Transport => {
    const transport = transportOf(office, channel)
    return { ...transport, send: (post) => (directory && isPaused(directory) ? paused : transport.send(post)) }
  })
})

/** The ways out to the channels in the config. They need no connection, so any process has them. */
export const makeConfigured = Effect.gen(function* () {
  const config = yield* ConfigGeneration
  const context = yield* Effect.context<Effect.Effect.Context<typeof everyTransport>>()
  const all = yield* Effect.cached(Effect.uninterruptible(Effect.provide(everyTransport, context)))
  return Effect.gen(function* () {
    const settings = channelsConfig.of(yield* config.current())
    const names: ReadonlyArray<string> = channelNames.filter((name) => settings[name])
    return names.length === 0 ? [] : (yield* all).filter(({ channel }) => names.includes(channel))
  })
})
