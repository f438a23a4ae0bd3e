import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as OpenApi from "@effect/platform/OpenApi"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { readUpTo } from "../../../layers/readUpTo.ts"
import { receive, type Reception } from "../../../layers/webhooks/receive.ts"
import { apiOf, ById } from "../part.ts"

export const open = [/^\/api\/webhooks\/[^/]+$/]

export const group = HttpApiGroup.make("webhooks").add(
  HttpApiEndpoint.post("deliver", "/api/webhooks/:id")
    .setPath(ById)
    .addSuccess(Schema.Struct({ message: Schema.String, run: Schema.optional(Schema.String) }), { status: 202 })
    .annotate(OpenApi.Description, "Takes the route's signature instead of the token."),
)

/** It leaves the connection whole at the limit, so that the sender can read the refusal. */
const bodyOf = (request: HttpServerRequest) => (maxBytes: number) =>
  Effect.tryPromise(async () => {
    if (Number(request.headers["content-length"]) > maxBytes) return undefined
    const incoming = toIncomingMessage(request)
    const { bytes, truncated } = await readUpTo(incoming.iterator({ destroyOnReturn: false }), maxBytes)
    incoming.resume()
    return truncated ? undefined : bytes
  }).pipe(Effect.orElseSucceed(() => undefined))

const responseTo = ({ status, retryAfterSecs, ...body }: Reception) =>
  HttpServerResponse.unsafeJson(body, {
    status,
    headers: retryAfterSecs ? { "retry-after": String(retryAfterSecs) } : {},
  })

export const routes = HttpApiBuilder.group(apiOf(group), "webhooks", (handlers) =>
  handlers.handleRaw("deliver", ({ path, request }) =>
    receive(path.id, request.headers, bodyOf(request)).pipe(
      Effect.catchAll(({ message }) =>
        Effect.as(Effect.logError(message), { status: 503, message: "It could not be stored. Send it again." }),
      ),
      Effect.map(responseTo),
    ),
  ),
)
