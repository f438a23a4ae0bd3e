import type { Client, Tool } from "@modelcontextprotocol/client"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import { messageOf } from "../../services/causes.ts"
import type { ServerSettings } from "../../services/config/mcp.ts"
import type { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import type { Http } from "../../services/Http.ts"
import { McpError } from "../../services/Mcp.ts"
import type { Redactor } from "../../services/Redactor.ts"
import type { Secrets } from "../../services/Secrets.ts"
import type { Elicit } from "./elicitation.ts"

export type Uses = Http | Secrets | Redactor | ConfigGeneration

interface Connection {
  readonly client: Client
  readonly close: Effect.Effect<void>
}

const connectSecs = 60
const backoffMs = (failures: number) => Math.min(125 * 2 ** failures, 30_000)
/** A call waits this long for the next attempt to be due, and no longer. */
const patienceMs = 2000

const sdk = Effect.promise(() => import("./connect.ts"))

/** The connection to one server: made when it is needed, and made afresh, with backoff, once it is lost. */
export const makeLink = Effect.fnUntraced(function* (
  name: string,
  settings: ServerSettings,
  folder: string | undefined,
  onTools: (tools: ReadonlyArray<Tool>) => Effect.Effect<void>,
  elicit: Elicit,
) {
  let live: Connection | undefined
  let attempt: Fiber.RuntimeFiber<Connection, McpError> | undefined
  let setback: { readonly failures: number; readonly until: number; readonly error: McpError } | undefined
  yield* Effect.addFinalizer(() => live?.close ?? Effect.void)
  const fork = yield* FiberSet.makeRuntime<Uses, unknown, unknown>()
  const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)

  const drop = (client: Client) => {
    if (live?.client !== client) return
    fork(Effect.uninterruptible(live.close))
    live = attempt = undefined
  }

  const refresh = (client: Client) =>
    Effect.tryPromise({
      try: async (signal) => (await import("./listTools.ts")).listTools(client, signal),
      catch: (cause) => new McpError({ message: messageOf(cause) }),
    }).pipe(
      Effect.tap(({ unfit }) =>
        unfit.length > 0
          ? Effect.logWarning(`The MCP server ${name} describes tools wrongly, which are left out: ${unfit.join(", ")}`)
          : Effect.void,
      ),
      Effect.flatMap(({ tools }) => onTools(tools)),
      inTurn,
    )

  const prepare = (client: Client) => {
    // oxlint-disable-next-line unicorn/prefer-add-event-listener
    client.onclose = () => drop(client)
    client.setRequestHandler("elicitation/create", async ({ params }) =>
      "requestedSchema" in params ? elicit(params) : { action: "decline" },
    )
    client.setNotificationHandler("notifications/tools/list_changed", () => void fork(Effect.ignore(refresh(client))))
  }

  const open = Effect.flatMap(sdk, ({ connect }) => connect(name, settings, folder, prepare)).pipe(
    Effect.tap(({ client, close }) => Effect.onError(refresh(client), () => close)),
    Effect.timeoutFail({
      duration: connectSecs * 1000,
      onTimeout: () => new McpError({ message: `It gave no answer in ${connectSecs} s.` }),
    }),
    Effect.mapError(({ message }) => new McpError({ message: `The MCP server ${name} is unavailable. ${message}` })),
    Effect.tap((connection) => void ([live, setback] = [connection, undefined])),
    Effect.tapError((error) =>
      Effect.map(Clock.currentTimeMillis, (now) => {
        const failures = (setback?.failures ?? 0) + 1
        setback = { failures, until: now + backoffMs(failures), error }
        attempt = undefined
      }),
    ),
    Effect.interruptible,
  )

  const connected: Effect.Effect<Client, McpError> = Effect.gen(function* () {
    if (live) return live.client
    const wait = attempt || !setback ? 0 : setback.until - (yield* Clock.currentTimeMillis)
    if (setback && wait > patienceMs) {
      return yield* new McpError({ message: `${setback.error.message} Try again in ${Math.ceil(wait / 1000)} s.` })
    }
    attempt ??= fork(Effect.delay(open, Math.max(wait, 0)))
    return (yield* Effect.flatten(Fiber.await(attempt))).client
  })

  /** A request is sent again only when the server has said that it does not know the session, and so did nothing. */
  const ask = <A>(
    send: (client: Client, signal: AbortSignal) => Promise<A>,
    isRetry = false,
  ): Effect.Effect<A, McpError> =>
    Effect.flatMap(connected, (client) =>
      Effect.catchAll(Effect.tryPromise({ try: (signal) => send(client, signal), catch: (cause) => cause }), (cause) =>
        Effect.flatMap(sdk, ({ statusOf }) => {
          const isUnknownSession =
            statusOf(cause) === 404 || (statusOf(cause) === 400 && /session/i.test(messageOf(cause)))
          if (isUnknownSession) drop(client)
          if (isUnknownSession && !isRetry) return ask(send, true)
          return new McpError({ message: `The MCP server ${name} failed: ${messageOf(cause)}` })
        }),
      ),
    )

  return { connected, ask, isConnecting: () => attempt !== undefined && live === undefined }
})
