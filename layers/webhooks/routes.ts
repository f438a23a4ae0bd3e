import * as Effect from "effect/Effect"
import type { Route } from "../../services/Webhooks.ts"
import type { Query } from "../stores/Database.ts"

export const secretNameOf = (route: string): string => `CHELA_WEBHOOK_${route.toUpperCase().replaceAll("-", "_")}`

/** What a route's runs are filed under. */
export const sourceOf = (route: string): string => `webhook:${route}`

const parsed = (rows: ReadonlyArray<{ readonly body: string }>) => rows.map(({ body }): Route => JSON.parse(body))

export const allRoutes = (query: Query) =>
  Effect.map(query<{ body: string }>("SELECT body FROM webhooks ORDER BY name"), parsed)

export const routeNamed = (query: Query, name: string) =>
  Effect.map(query<{ body: string }>("SELECT body FROM webhooks WHERE name = ?", [name]), (rows) => parsed(rows)[0])
