import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { createParser } from "eventsource-parser"
import { type IncomingMessage, request } from "node:http"
import { text } from "node:stream/consumers"

/** `lost`: the daemon could not be reached, or went away. */
export class GatewayError extends Data.TaggedError("GatewayError")<{
  readonly reason: "lost" | "refused"
  readonly message: string
}> {}

export interface Gateway {
  readonly url: string
  readonly token: string
}

const lost = (cause: unknown) =>
  new GatewayError({ reason: "lost", message: `The connection to the daemon was lost (${String(cause)}).` })

const read = <A>(response: IncomingMessage) =>
  Effect.tryPromise({ try: async (): Promise<A> => JSON.parse((await text(response)) || "null"), catch: lost })

/** The connection closes with the scope. */
const open = Effect.fnUntraced(function* ({ url, token }: Gateway, method: string, path: string, body?: object) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  const sent = yield* Effect.acquireRelease(
    Effect.sync(() => request(`${url}${path}`, { method, headers, agent: false })),
    (opened) => Effect.sync(() => opened.destroy()),
  )
  const response = yield* Effect.async<IncomingMessage, GatewayError>((resume) => {
    sent.on("response", (head) => resume(Effect.succeed(head))).on("error", (error) => resume(lost(error.message)))
    sent.end(body && JSON.stringify(body))
  })
  if ((response.statusCode ?? 500) < 400) return response
  const problem = yield* read<{ readonly message?: string } | null>(response)
  return yield* new GatewayError({
    reason: "refused",
    message: problem?.message ?? `The daemon answered ${response.statusCode}.`,
  })
})

/** `A` is the caller's word for what the endpoint gives. */
export const call = <A>(
  gateway: Gateway,
  method: string,
  path: string,
  body?: object,
): Effect.Effect<A, GatewayError> => Effect.scoped(Effect.flatMap(open(gateway, method, path, body), read<A>))

/** Passes on each event of a stream, until the daemon ends it. */
export const follow = <Event>(
  gateway: Gateway,
  path: string,
  body: object | undefined,
  onEvent: (event: Event) => void,
) =>
  Effect.flatMap(open(gateway, body ? "POST" : "GET", path, body), (response) =>
    Effect.async<void, GatewayError>((resume) => {
      const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) })
      response.setEncoding("utf8").on("data", (chunk: string) => parser.feed(chunk))
      response.on("end", () => resume(Effect.void)).on("error", (error) => resume(lost(error.message)))
    }),
  ).pipe(Effect.scoped)
