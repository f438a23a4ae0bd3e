import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as LiveHttp from "../../layers/web/Http.ts"
import * as LivePages from "../../layers/web/Pages.ts"
import { mockHttp, mockPages, type MockReply, type MockRequest } from "../../src/testing.ts"
import { serve } from "../support/server.ts"

type Site = (
  request: Pick<MockRequest, "url" | "headers" | "body"> & { method: string },
) => MockReply | Promise<MockReply>

export const loopback = { network: { allow_private_hosts: ["127.0.0.1", "*.test"] } }

/** Every name is this machine, so no request can leave it. */
export const liveHttp = LiveHttp.layerWith(async () => ["127.0.0.1"])

/** The same site on a loopback port, for the live layers. */
export const serveSite = (site: Site) =>
  Effect.promise(() =>
    serve(async (request, response) => {
      const given = await site({ ...request, headers: request.headers as Record<string, string> })
      const reply = typeof given === "string" ? { headers: { "content-type": "text/html" }, body: given } : given
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.body ?? JSON.stringify(reply.json))
    }),
  )

export const httpLayers = { live: () => liveHttp, mock: (site: Site) => mockHttp(site).layer }
export const pagesLayers = {
  live: () => Layer.provide(LivePages.layer, liveHttp),
  mock: (site: Site) => mockPages(site).layer,
}
export type { Site }
