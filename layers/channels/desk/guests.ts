import type { SettingsOf } from "../../../services/config/channels.ts"
import type { Heard } from "../Adapter.ts"
import { isGuest } from "../admission.ts"

const hourMs = 60 * 60 * 1000
/** Accounts cost nothing, so all of a channel's guests together get only this many guests' share. */
const sharesPerChannel = 10

interface Taken {
  readonly user: string
  readonly key: string
  readonly at: number
}

/** Whether a message may set work going. Only guests are counted, and a second copy of a message is free. */
export const makeGuestLimit = () => {
  const byChannel = new Map<string, ReadonlyArray<Taken>>()
  return (
    settings: Pick<SettingsOf, "users" | "guest_messages_per_hour">,
    { place: { channel }, user }: Pick<Heard, "place" | "user">,
    key: string,
    now: number,
  ): boolean => {
    if (!isGuest(settings, user)) return true
    const share = settings.guest_messages_per_hour
    const recent = (byChannel.get(channel) ?? []).filter(({ at }) => now - at < hourMs)
    if (recent.some((each) => each.key === key)) return true
    const hasRoom =
      recent.length < share * sharesPerChannel && recent.filter((each) => each.user === user).length < share
    if (hasRoom) byChannel.set(channel, [...recent, { user, key, at: now }])
    return hasRoom
  }
}

/** One notice an hour for each guest, or the notices would be the flood. */
export const limitNotice = ({ place, user }: Heard, now: number) => ({
  key: `limit ${place.channel} ${user} ${Math.floor(now / hourMs)}`,
  text: "Guests may send only so many messages an hour, and this one is past that. Please ask again later.",
})
