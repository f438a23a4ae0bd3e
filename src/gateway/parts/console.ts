import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { randomBytes } from "node:crypto"
import { readFile } from "node:fs/promises"
import { Daemon } from "../../daemon/Daemon.ts"
import { apiOf, ById, Forbidden, Problem } from "../part.ts"

const ticketMs = 5 * 60_000

const pagePolicy =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

/** The sandbox gives the frame an origin of its own, even if someone opens it directly. */
const framePolicy =
  "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; " +
  "img-src data: blob:; font-src data:; media-src data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

/** The build puts these beside the command's own chunks. */
const files = [
  ["/console", "index.html", "text/html", pagePolicy],
  ["/console/frame", "frame.html", "text/html", framePolicy],
  ["/console/app.js", "app.js", "text/javascript", pagePolicy],
  ["/console/app.css", "app.css", "text/css", pagePolicy],
  ["/console/icon.svg", "icon.svg", "image/svg+xml", pagePolicy],
] as const

const pages = HttpApiBuilder.Router.use((router) =>
  Effect.gen(function* () {
    yield* router.get("/", HttpServerResponse.redirect("/console"))
    for (const [path, name, type, policy] of files) {
      const headers = {
        "content-security-policy": policy,
        "x-content-type-options": "nosniff",
        "x-dns-prefetch-control": "off",
        "referrer-policy": "no-referrer",
        "cache-control": "no-cache",
      }
      const read = Effect.promise(() => readFile(new URL(`console/${name}`, import.meta.url)))
      yield* router.get(
        path,
        Effect.map(read, (bytes) =>
          HttpServerResponse.uint8Array(bytes, { headers, contentType: `${type}; charset=utf-8` }),
        ),
      )
    }
  }),
)

const Start = Schema.Struct({ workspace: Schema.optional(Schema.String) })

export const group = HttpApiGroup.make("console")
  .add(
    HttpApiEndpoint.post("issue", "/api/console/tickets")
      .setPayload(Start)
      .addSuccess(Schema.Struct({ ticket: Schema.String })),
  )
  .add(
    HttpApiEndpoint.post("redeem", "/console/tickets/:id")
      .setPath(ById)
      .addSuccess(Schema.Struct({ token: Schema.String, ...Start.fields })),
  )
  .addError(Problem)

/** A link carries a ticket that works once, so that the token is in no history or scrollback. */
const tickets = HttpApiBuilder.group(apiOf(group), "console", (handlers) =>
  Effect.map(Daemon, ({ token }) => {
    const issued = new Map<string, typeof Start.Type>()
    return handlers
      .handle("issue", ({ payload }) =>
        Effect.sync(() => {
          const ticket = randomBytes(24).toString("hex")
          issued.set(ticket, payload)
          setTimeout(() => issued.delete(ticket), ticketMs).unref()
          return { ticket }
        }),
      )
      .handle("redeem", ({ path }) => {
        const start = issued.get(path.id)
        issued.delete(path.id)
        return start
          ? Effect.succeed({ token, ...start })
          : Effect.fail(Forbidden.make({ message: "This link has been used or has expired." }))
      })
  }),
)

export const routes = Layer.merge(pages, tickets)

export const open = [/^\/(console(\/.*)?)?$/]
