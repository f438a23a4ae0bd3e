import * as Effect from "effect/Effect"
import { channelNames, channelsConfig } from "../../../services/config/channels.ts"
import { type Check, fail, orOk, warn } from "./Check.ts"

/** It connects to nothing. Whether a connection is up is the daemon's to say. */
export const channels: Check = Effect.fnUntraced(function* ({ generation }) {
  const configured = channelNames.flatMap((name) => {
    const settings = channelsConfig.of(generation)[name]
    return settings ? [{ name, settings }] : []
  })
  if (configured.length === 0) return []
  const { makeClients, platforms } = yield* Effect.promise(() => import("../../../layers/channels/clients.ts"))
  const clients = yield* makeClients(platforms)
  const [faults] = yield* Effect.partition(configured, ({ name }) => clients.adapterOf(name))
  const silences = configured.flatMap(({ name, settings }) => {
    const users = Object.keys(settings.users).map((id) => id.toLowerCase())
    const { operator } = settings
    return [
      users.length === 0 && "users is empty, so nobody is heard.",
      operator !== undefined && !users.includes(operator.toLowerCase()) && "operator is not among its users.",
      "imap" in settings && settings.authserv_id === undefined && "authserv_id is not set, so no mail starts a turn.",
    ].flatMap((problem) => (problem ? [warn(`channels.${name}.${problem}`)] : []))
  })
  const names = configured.map(({ name }) => name).join(", ")
  return orOk([...faults.map(({ message }) => fail(message)), ...silences], `${names}: configured.`)
})
