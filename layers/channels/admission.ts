import { join } from "node:path"
import type { Place } from "../../services/ChannelSource.ts"
import { type ChannelName, channelsConfig, type SettingsOf } from "../../services/config/channels.ts"
import type { Generation } from "../../services/config/Section.ts"
import { underPosture } from "../../services/config/security.ts"
import { type Audience, lowerAudience, type Principal } from "../../services/Principal.ts"
import { digest } from "../digest.ts"

type Listing = Readonly<Record<string, Audience>>

export const roomsOf = (settings: SettingsOf): Listing => ("rooms" in settings ? settings.rooms : {})

/** Addresses ignore case, and no platform has two ids that differ in case alone. */
export const isSameId = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase()

const listed = (listing: Listing, id: string) =>
  id === "*" ? undefined : Object.entries(listing).find(([each]) => isSameId(each, id))?.[1]

export const audienceOfUser = ({ users }: SettingsOf, user: string): Audience | undefined =>
  listed(users, user) ?? users["*"]

/** Someone whom only `*` lets in. */
export const isGuest = ({ users }: Pick<SettingsOf, "users">, user: string): boolean =>
  listed(users, user) === undefined

/** Who may read there. Undefined when it is not listed. */
export const audienceOfPlace = (generation: Generation, { channel, room, isDirect }: Place): Audience | undefined => {
  const settings = channelsConfig.of(generation)[channel]
  return settings && listed(isDirect ? settings.users : roomsOf(settings), room)
}

/** The name by which `sessions.approvers` and the receipts know a person. */
export const personOf = (channel: ChannelName, user: string): string => `${channel}:${user}`

/** An id as part of a session's id or a folder's name. */
const plain = (id: string) => (/^[\w-][\w.-]{0,39}$/.test(id) ? id : digest(id).slice(0, 24))

export interface Admitted {
  readonly session: string
  readonly principal: Principal
}

/**
 * A turn gets the lower of its speaker's audience and its room's. A thread has one session for each audience and a
 * room owns its own memory, so that neither history nor recall holds what someone who reads the answer may not see.
 */
export const admit = (generation: Generation, home: string, place: Place, user: string): Admitted | undefined => {
  const { channel, room, thread, isDirect } = place
  const settings = channelsConfig.of(generation)[channel]
  const ofRoom = audienceOfPlace(generation, place)
  const ofUser = settings && audienceOfUser(settings, user)
  if (!settings || !ofRoom || !ofUser) return undefined
  const person = isSameId(settings.operator, user) ? "local" : personOf(channel, user)
  const owner = isDirect ? person : `${channel}#${room}`
  const asked = { owner, audience: lowerAudience(ofRoom, ofUser), agent: settings.agent, approvals: "ask" } as const
  const { audience } = underPosture(asked, generation)
  const name = [channel, isDirect ? (owner === "local" ? "operator" : "dm") : "room", plain(room), audience].join("-")
  return {
    session: thread === undefined ? name : `${name}-${plain(thread)}`,
    principal: { ...asked, audience, workspace: settings.workspaces[audience] ?? join(home, "workspaces", name) },
  }
}
