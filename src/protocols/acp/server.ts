import {
  agent,
  type AgentContext,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
} from "@agentclientprotocol/sdk"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as FiberSet from "effect/FiberSet"
import { isAbsolute } from "node:path"
import { Readable, Writable } from "node:stream"
import { realPath } from "../../../layers/paths.ts"
import { entryAt } from "../../../layers/peek.ts"
import { version } from "../../../layers/version.ts"
import { Agent, type RunOptions } from "../../../services/Agent.ts"
import { messageOf } from "../../../services/causes.ts"
import { legalServerName, mcpConfig } from "../../../services/config/mcp.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { newId } from "../../../services/Id.ts"
import { Mcp } from "../../../services/Mcp.ts"
import { Redactor } from "../../../services/Redactor.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { ToolCalls } from "../../../services/ToolCalls.ts"
import { ToolSources } from "../../../services/ToolSources.ts"
import { promptOf, said, serverTableOf, stopReasons, updateOf } from "./content.ts"
import { type Tab, tell } from "./editor.ts"

const maxReplayed = 1000
const internalError = -32_603

const agentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { resume: {}, close: {} },
}

interface Opening {
  readonly cwd: string
  readonly mcpServers?: ReadonlyArray<McpServer> | undefined
}

const invalid = (message: string) => Effect.fail(RequestError.invalidParams(undefined, message))

/** The Agent Client Protocol on stdio, until the editor closes its end. */
export const serveEditor = Effect.fnUntraced(function* (tabs: Map<string, Tab>, options: RunOptions) {
  const { run, cancel } = yield* Agent
  const sessions = yield* Sessions
  const toolCalls = yield* ToolCalls
  const config = yield* ConfigGeneration
  const mcp = yield* Mcp
  const { redact } = yield* Redactor
  const reader = { owner: "local", audience: options.audience ?? "personal", plane: options.plane }
  const toPromise = yield* FiberSet.makeRuntimePromise()
  let hasServers = false
  ;(yield* ToolSources).add((generation, want) => (hasServers ? mcp.sync(generation, want) : Effect.void))

  const answer = async <A>(work: Effect.Effect<A, unknown>) =>
    Either.getOrThrowWith(await toPromise(Effect.either(work)), (error) =>
      error instanceof RequestError ? error : new RequestError(internalError, redact(messageOf(error))),
    )

  const open = Effect.fnUntraced(function* (id: string, { cwd, mcpServers = [] }: Opening, client: AgentContext) {
    if (!isAbsolute(cwd) || !entryAt(realPath(cwd) ?? cwd)?.isDirectory())
      return yield* invalid(`${cwd} is not the absolute path of a folder.`)
    if (mcpServers.length > 0) {
      const servers = Object.fromEntries(
        mcpServers.map((server) => [legalServerName(server.name), serverTableOf(server)]),
      )
      yield* mcp.attach((yield* Effect.try(() => mcpConfig.of({ id: 0, values: { mcp: { servers } } }))).servers)
      hasServers = true
    }
    const tab = { id, workspace: cwd, client }
    tabs.set(id, tab)
    return tab
  })

  const reopen = Effect.fnUntraced(function* (
    params: Opening & { sessionId: string },
    client: AgentContext,
    replayed: number,
  ) {
    const history = yield* sessions.history(reader, params.sessionId, maxReplayed)
    const tab = yield* open(params.sessionId, params, client)
    for (const { by, text } of history.slice(0, replayed)) {
      if (by !== "runtime") tell(tab, said(by === "user" ? "user_message_chunk" : "agent_message_chunk", text))
    }
    return {}
  })

  const prompt = Effect.fnUntraced(function* ({ sessionId, prompt: blocks }: PromptRequest) {
    const tab = tabs.get(sessionId)
    if (!tab) return yield* invalid(`The session ${sessionId} is not open.`)
    const listings = yield* toolCalls.list(
      { ...reader, catalog: options.catalog, approvals: "ask" },
      yield* config.current(),
    )
    const specs = new Map(listings.map(({ spec }) => [spec.name, spec]))
    const { text, images } = yield* Effect.try(() => promptOf(blocks))
    const onEvent: RunOptions["onEvent"] = (event) => {
      const update = updateOf(event, specs)
      if (update) tell(tab, update)
    }
    const { stop, text: account } = yield* run(text, {
      ...options,
      session: sessionId,
      workspace: tab.workspace,
      images,
      onEvent,
      awaitChildren: true,
    })
    if (!["completed", "cancelled", "length", "refusal"].includes(stop))
      tell(tab, said("agent_message_chunk", `\n${account}`))
    return { stopReason: stopReasons[stop] }
  })

  const stop = (id: string) => (tabs.has(id) ? Effect.asVoid(cancel(id)) : Effect.void)
  const connection = agent({ name: "chela" })
    .onRequest("initialize", () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentCapabilities,
      agentInfo: { name: "chela", version },
    }))
    .onRequest("session/new", ({ params, client }) =>
      answer(Effect.map(open(newId("s"), params, client), ({ id }) => ({ sessionId: id }))),
    )
    .onRequest("session/load", ({ params, client }) => answer(reopen(params, client, maxReplayed)))
    .onRequest("session/resume", ({ params, client }) => answer(reopen(params, client, 0)))
    .onRequest("session/close", ({ params }) =>
      answer(
        Effect.map(stop(params.sessionId), () => {
          tabs.delete(params.sessionId)
          return {}
        }),
      ),
    )
    .onRequest("session/prompt", ({ params }) => answer(prompt(params)))
    .onNotification("session/cancel", ({ params }) => answer(stop(params.sessionId)))
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
  yield* Effect.promise(() => connection.closed)
})
