import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpServerRequest from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { isSameSecret } from "../../../layers/digest.ts"
import type { Agent } from "../../../services/Agent.ts"
import { a2aConfig } from "../../../services/config/a2a.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Daemon } from "../../daemon/Daemon.ts"
import { streamEvents } from "../events.ts"
import * as Scope from "effect/Scope"

/** Peers have a token of their own, since the daemon's would give them everything. */
export const open = [/^\/a2a$/, /^\/\.well-known\/agent-card\.json$/]

const refusal = (status: number, _tag: string, message: string) =>
  HttpServerResponse.unsafeJson({ _tag, message }, { status })

export const routes = HttpApiBuilder.Router.use((router) =>
  Effect.gen(function* () {
    const config = yield* ConfigGeneration
    const secrets = yield* Secrets
    const daemon = yield* Daemon
    const services = yield* Effect.context<Agent | ConfigGeneration>()
    const settings = Effect.map(config.current(), (generation) => a2aConfig.of(generation).server)
    const off = refusal(404, "NotFound", "Set a2a.server in the config to serve A2A.")
    const server = yield* Effect.promise(() => import("../../protocols/a2a/server.ts")).pipe(
      Effect.flatMap(({ makeA2aServer }) => makeA2aServer),
      Scope.extend(daemon.scope),
      Effect.provide(services),
      Effect.uninterruptible,
      Effect.cached,
    )

    const card = Effect.gen(function* () {
      const own = yield* settings
      if (!own) return off
      const { headers } = yield* HttpServerRequest.HttpServerRequest
      const url = `${own.public_url?.replace(/\/$/, "") ?? `http://${headers["host"]}`}/a2a`
      return HttpServerResponse.unsafeJson((yield* server).cardOf(own.name, own.description, url))
    })

    const call = Effect.gen(function* () {
      const own = yield* settings
      if (!own) return off
      const request = yield* HttpServerRequest.HttpServerRequest
      const token = Redacted.value(yield* secrets.resolve(own.token))
      const given = /^Bearer +(.+)$/i.exec(request.headers["authorization"] ?? "")?.[1]
      if (given === undefined || !isSameSecret(given, token))
        return refusal(401, "Unauthorized", "Send the A2A bearer token.")
      if (daemon.isStopping()) return refusal(503, "Unavailable", "The daemon is stopping.")
      const [{ answer }, body] = yield* Effect.all([server, request.text])
      const reply = yield* Effect.promise(() => answer(body, request.headers["a2a-version"]))
      if ("json" in reply) return HttpServerResponse.unsafeJson(reply.json)
      return yield* streamEvents(request, (send) => Effect.interruptible(Effect.promise(() => reply.relay(send))))
    }).pipe(
      Effect.catchAll(({ message }) =>
        Effect.as(Effect.logWarning(message), refusal(503, "Unavailable", "The request could not be served.")),
      ),
    )

    yield* router.get("/.well-known/agent-card.json", card)
    yield* router.post("/a2a", call)
  }),
)
