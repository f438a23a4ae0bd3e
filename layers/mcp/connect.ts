import {
  Client,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  SdkHttpError,
  SseError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { existsSync } from "node:fs"
import { messageOf } from "../../services/causes.ts"
import type { ServerSettings } from "../../services/config/mcp.ts"
import { McpError } from "../../services/Mcp.ts"
import { filledIn, tableFilledIn } from "../outside/filledIn.ts"
import { expandHome } from "../paths.ts"
import { inherited } from "../programs/environment.ts"
import { version } from "../version.ts"
import { signedIn } from "./oauth.ts"
import { keyringOf, remoteOf } from "./remote.ts"

const maxMessageBytes = 64 * 1024 * 1024
const farewellMs = 250

/** One way to reach a server. */
interface Way {
  readonly transport: () => Transport
  /** The end of what it wrote to stderr. */
  readonly lastWords?: () => string
}

export const statusOf = (cause: unknown): number | undefined =>
  cause instanceof SdkHttpError ? cause.status : undefined

/** Left alone, a request whose stream breaks for good waits out its deadline. One that was answered ignores this. */
class WatchedHttp extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>) {
    if (!isJSONRPCRequest(message)) return super.send(message, options)
    const onRequestStreamEnd = () => {
      options?.onRequestStreamEnd?.()
      const error = { code: INTERNAL_ERROR, message: "The connection broke, so the call may or may not have run." }
      setImmediate(() => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error }))
    }
    return super.send(message, { ...options, onRequestStreamEnd })
  }
}

const onStdio = Effect.fnUntraced(function* (settings: ServerSettings, folder: string | undefined) {
  const parameters = {
    command: expandHome(yield* filledIn(settings.command ?? "")),
    args: (yield* Effect.forEach(settings.args, filledIn)).map(expandHome),
    env: { ...inherited(false), ...(yield* tableFilledIn(settings.env)) },
    // Never the workspace, where `npx` and its kin would run what a model has written.
    cwd: expandHome(settings.cwd ?? folder ?? "/"),
  }
  if (!existsSync(parameters.cwd)) {
    return yield* new McpError({ message: `Its working directory, ${parameters.cwd}, does not exist.` })
  }
  let said = ""
  const transport = () => {
    const made = new StdioClientTransport({ ...parameters, stderr: "pipe", maxBufferSize: maxMessageBytes })
    made.stderr?.on("data", (chunk: Buffer) => (said = (said + chunk.toString()).slice(-1000)))
    return made
  }
  return [{ transport, lastWords: () => said.trim() }]
})

const overHttp = Effect.fnUntraced(function* (name: string, settings: ServerSettings, folder: string | undefined) {
  const remote = yield* remoteOf(name, settings.url ?? "", settings)
  const headers = yield* tableFilledIn(settings.headers)
  const hasOwnKey = Object.keys(headers).some((header) => header.toLowerCase() === "authorization")
  const access = hasOwnKey ? { fetch: remote.fetch } : signedIn(remote, yield* keyringOf(remote, folder))
  const options = { ...access, requestInit: { headers } }
  const ways = {
    http: { transport: () => new WatchedHttp(new URL(remote.url), options) },
    sse: { transport: () => new SSEClientTransport(new URL(remote.url), options) },
  }
  return settings.transport ? [ways[settings.transport]] : [ways.http, ways.sse]
})

/** Ends the session or the program, and waits only briefly for either. */
const hangUp = async (client: Client, transport: Transport) => {
  const pid = transport instanceof StdioClientTransport ? transport.pid : null
  const force = setTimeout(() => Either.try(() => (pid ? process.kill(pid) : client.close())), farewellMs)
  if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => {})
  await transport.close().catch(() => {})
  clearTimeout(force)
}

/** The handshake of 2025 goes first, since asking which era a program speaks would start it twice. */
const handshake = (way: Way, mode: "legacy" | "auto", prepare: (client: Client) => void) =>
  Effect.suspend(() => {
    const client = new Client(
      { name: "chela", version },
      { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode }, logger: {} },
    )
    const transport = way.transport()
    const close = Effect.promise(() => hangUp(client, transport))
    prepare(client)
    // The older transport would open a new stream, and so a new session, without a handshake.
    // oxlint-disable-next-line unicorn/prefer-add-event-listener
    client.onerror = (error) => void (error instanceof SseError && client.close())
    return Effect.tryPromise({ try: () => client.connect(transport), catch: (cause) => cause }).pipe(
      Effect.as({ client, close }),
      Effect.onExit((exit) => (Exit.isSuccess(exit) ? Effect.void : close)),
    )
  })

const explained = (cause: unknown) =>
  messageOf(cause).replace(/^spawn (.*) ENOENT$/, (_, program: string) => {
    const advice = /\s/.test(program) ? "Give its arguments as separate words." : "Install it, or give its full path."
    return `There is no program named ${JSON.stringify(program)}. ${advice}`
  })

export const connect = Effect.fnUntraced(
  function* (name: string, settings: ServerSettings, folder: string | undefined, prepare: (client: Client) => void) {
    const [first, second]: ReadonlyArray<Way> =
      settings.url === undefined ? yield* onStdio(settings, folder) : yield* overHttp(name, settings, folder)
    if (!first) return yield* Effect.dieMessage("A server has a transport")
    return yield* handshake(first, "legacy", prepare).pipe(
      Effect.catchAll((cause) => {
        if (/protocol version/i.test(messageOf(cause))) return handshake(first, "auto", prepare)
        const isOlder = second && [400, 404, 405].includes(statusOf(cause) ?? 0)
        return isOlder ? Effect.mapError(handshake(second, "legacy", prepare), () => cause) : Effect.fail(cause)
      }),
      Effect.mapError((cause) => [explained(cause), first.lastWords?.()].filter(Boolean).join(". It said: ")),
    )
  },
  Effect.mapError((cause) => new McpError({ message: messageOf(cause) })),
)
