import * as Effect from "effect/Effect"
import type { Place } from "../../services/ChannelSource.ts"
import type { ChannelName } from "../../services/config/channels.ts"
import type { Store } from "../stores/Database.ts"
import type { Admitted } from "./admission.ts"

/** Where a session's answers go, and what its latest turn was an answer to. */
export interface Route extends Admitted {
  readonly place: Place
  readonly speaker: string
  readonly message: string
  /** Where the next answer goes instead. */
  readonly detour?: Place | undefined
}

export const threadKey = ({ channel, room, thread }: Place): string => JSON.stringify([channel, room, thread])

const sessionsWhere = (store: Store, condition: string, value: string) =>
  Effect.map(
    store.read<{ session: string }>(`SELECT session FROM channel_routes WHERE ${condition}`, [value]),
    (rows) => rows.map(({ session }) => session),
  )

export const routesIn = (store: Store) => ({
  find: (session: string) =>
    Effect.map(
      store.read<{ body: string }>("SELECT body FROM channel_routes WHERE session = ?", [session]),
      ([row]): Route | undefined => row && JSON.parse(row.body),
    ),
  inThread: (place: Place) => sessionsWhere(store, "thread = ?", threadKey(place)),
  inChannel: (channel: ChannelName) => sessionsWhere(store, "thread LIKE ?", `["${channel}",%`),
  save: (route: Route) =>
    store.write(
      (query) =>
        query("INSERT INTO channel_routes VALUES (?, ?, ?) ON CONFLICT (session) DO UPDATE SET body = excluded.body", [
          route.session,
          threadKey(route.place),
          JSON.stringify(route),
        ]),
      { sync: false },
    ),
})
