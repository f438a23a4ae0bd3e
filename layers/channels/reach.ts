import * as Effect from "effect/Effect"
import { ChannelError, type Named, type Place, type Target } from "../../services/ChannelSource.ts"
import { type ChannelName, channelNames, channelsConfig } from "../../services/config/channels.ts"
import type { Generation } from "../../services/config/Section.ts"
import { type Audience, outranks } from "../../services/Principal.ts"
import { audienceOfPlace, isSameId, roomsOf } from "./admission.ts"
import { settingsOf } from "./clients.ts"
import type { Office } from "./office.ts"
import type { Route } from "./routes.ts"

export const refuse = (message: string): ChannelError => new ChannelError({ reason: "refused", message })

export interface Sender {
  readonly audience: Audience
  readonly postsTo?: ReadonlyArray<string> | undefined
  /** Of the conversation, if it lives in a channel. */
  readonly route?: Route | undefined
}

/** A conversation's own place stays open to it unless the config has since let a lower audience read there. */
export const mayHear = (generation: Generation, place: Place, audience: Audience): boolean => {
  const readers = audienceOfPlace(generation, place)
  return readers !== undefined && !outranks(audience, readers)
}

/** Downwards would leak and upwards would speak above its station, so only Personal crosses audiences. */
const mayPost = (generation: Generation, place: Place, { audience, route, postsTo }: Sender) => {
  const readers = audienceOfPlace(generation, place)
  const isOwn = route?.place.channel === place.channel && route.place.room === place.room
  const isTarget = postsTo?.some((each) => isSameId(each, `${place.channel}:${place.room}`)) ?? true
  return (
    readers !== undefined &&
    (isOwn || isTarget) &&
    (audience === "personal" || readers === audience || (isOwn && mayHear(generation, place, audience)))
  )
}

export const operatorsOf = (generation: Generation): ReadonlyArray<Place> =>
  channelNames.flatMap((channel) => {
    const room = channelsConfig.of(generation)[channel]?.operator
    return room === undefined ? [] : [{ channel, room, isDirect: true }]
  })

const namesKeptForMs = 5 * 60 * 1000

/** Which places a sender may post to, and what they are called. */
export const makeReach = ({ config, clients }: Office) => {
  const names = new Map<string, { readonly until: number; readonly all: ReadonlyArray<string> }>()

  const namesOf = Effect.fnUntraced(function* (channel: ChannelName, kind: "people" | "rooms", id: string) {
    const key = `${channel} ${kind} ${id}`
    const known = names.get(key)
    if (known && known.until > Date.now()) return known.all
    const found = yield* clients
      .call(channel, (adapter) => adapter.namesOf?.(kind, id))
      .pipe(
        Effect.catchIf(
          ({ reason }) => reason === "unsupported" || reason === "rejected",
          () => Effect.succeed([]),
        ),
      )
    const all = found.flatMap((name) => name?.trim() || [])
    names.set(key, { until: Date.now() + namesKeptForMs, all })
    return all
  })

  const listed = Effect.fnUntraced(function* (channel: ChannelName, kind: "people" | "rooms", sender: Sender) {
    const generation = yield* config.current()
    const settings = yield* settingsOf(generation, channel)
    const isDirect = kind === "people"
    return Object.keys(isDirect ? settings.users : roomsOf(settings))
      .map((room): Place => ({ channel, room, isDirect }))
      .filter((place) => mayPost(generation, place, sender))
  })

  const find = Effect.fnUntraced(function* (
    channel: ChannelName,
    kind: "people" | "rooms",
    query: string,
    sender: Sender,
  ) {
    const wanted = query.trim().replace(/^[#@]/, "").toLowerCase()
    const named = yield* Effect.forEach(
      yield* listed(channel, kind, sender),
      ({ room: id }) => Effect.map(namesOf(channel, kind, id), (all) => ({ id, all: [...all, id] })),
      { concurrency: 8 },
    )
    return named
      .filter(({ all }) => all.some((name) => name.toLowerCase().includes(wanted)))
      .map(({ id, all }): Named => ({ id, name: all[0] ?? id }))
  })

  const placeOf = Effect.fnUntraced(function* (target: Target, sender: Sender) {
    const generation = yield* config.current()
    const own = sender.route?.place
    const configured = channelNames.filter((name) => channelsConfig.of(generation)[name])
    const channel = target.channel ?? own?.channel ?? (configured.length === 1 ? configured[0] : undefined)
    if (configured.length === 0 && channel === undefined)
      return yield* refuse("No chat channel is configured. Put the text, or the file's path, in your reply instead.")
    if (channel === undefined) return yield* refuse(`Name a channel. Configured: ${configured.join(", ")}.`)
    const here = own?.channel === channel ? own : undefined
    const to = target.to ?? here?.room ?? (yield* settingsOf(generation, channel)).operator
    if (to === undefined) return yield* refuse(`Name a room or a person, or set channels.${channel}.operator.`)
    const open = [...(yield* listed(channel, "rooms", sender)), ...(yield* listed(channel, "people", sender))]
    const place = open.find(({ room }) => isSameId(room, to))
    if (!place)
      return yield* refuse(
        sender.postsTo
          ? "A schedule or a webhook posts only where its result goes. Your reply is delivered there."
          : `${to} is not the id of a listed room or person on ${channel} that this audience may post to.`,
      )
    if (target.thread !== undefined && channel !== "email" && !/^\w[\w.]*$/.test(target.thread)) {
      return yield* refuse(`${JSON.stringify(target.thread)} is not the id of a thread.`)
    }
    return here && target.to === undefined && target.thread === undefined ? here : { ...place, thread: target.thread }
  })

  return { find, placeOf }
}
