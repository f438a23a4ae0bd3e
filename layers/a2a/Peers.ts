import {
  AgentCard,
  CancelTaskRequest,
  GetTaskRequest,
  type Message,
  SendMessageRequest,
  type Task,
  TaskState,
  taskStateToJSON,
} from "@a2a-js/sdk"
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { randomUUID } from "node:crypto"
import { currentCaller, withCaller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { Http } from "../../services/Http.ts"
import { type Peer, PeerError, type PeerReply, Peers } from "../../services/Peers.ts"
import { Secrets } from "../../services/Secrets.ts"
import { asFetch, type Fetch } from "../web/asFetch.ts"
import { textOfParts } from "./parts.ts"

const cardMs = 300_000
const maxCards = 256
const legacyCompat = { enabled: true }

const failed = (cause: unknown) => new PeerError({ message: `The peer failed: ${messageOf(cause)}` })

const replyOf = (result: Task | Message): PeerReply =>
  "messageId" in result
    ? {
        response_type: "message",
        task_id: result.taskId,
        context_id: result.contextId,
        state: "completed",
        message: textOfParts(result.parts),
        artifacts: [],
      }
    : {
        response_type: "task",
        task_id: result.id,
        context_id: result.contextId,
        state: taskStateToJSON(result.status?.state ?? TaskState.TASK_STATE_UNSPECIFIED)
          .replace("TASK_STATE_", "")
          .toLowerCase(),
        message: textOfParts(result.status?.message?.parts),
        artifacts: result.artifacts.map(({ parts }) => textOfParts(parts)),
      }

const cardOf = async ({ base_url, agent }: Peer, fetchImpl: Fetch): Promise<AgentCard> => {
  // The resolver passes a card on as it came, with whatever fields it lacks.
  const at = (path: string) =>
    new DefaultAgentCardResolver({ fetchImpl, legacyCompat })
      .resolve(base_url.replace(/\/?$/, "/"), `${path}.well-known/agent-card.json`)
      .then((card) => AgentCard.fromJSON(card))
  if (agent === undefined) return at("")
  return at(`a2a/${encodeURIComponent(agent)}/`).catch(async () => {
    const card = await at("")
    if ([card.name, ...card.skills.map(({ id }) => id)].some((name) => name.toLowerCase() === agent.toLowerCase()))
      return card
    throw new Error(`It has no agent named ${agent}. Leave agent out to reach ${card.name}.`)
  })
}

const make = Effect.gen(function* () {
  const http = yield* Http
  const secrets = yield* Secrets
  const cards = new Map<string, { readonly card: AgentCard; readonly until: number }>()

  const reach = Effect.fnUntraced(function* (peer: Peer) {
    const caller = yield* currentCaller
    const { origin } = new URL(peer.base_url)
    const token = peer.token && Redacted.value(yield* Effect.mapError(secrets.resolve(peer.token), failed))
    const ended = yield* Effect.acquireRelease(
      Effect.sync(() => new AbortController()),
      (made) => Effect.sync(() => made.abort()),
    )
    const guarded = asFetch((request) => withCaller(http.open(request), caller), {
      configured: origin,
      timeoutMs: peer.timeout_secs * 1000,
      service: "tool.a2a",
    })
    // The card is the peer's own word, so it cannot send the token or the message elsewhere.
    const fetchImpl: Fetch = async (url, init) => {
      const target = new URL(new Request(url).url).origin
      if (target !== origin) throw new Error(`Its card points to ${target}, which is not its base_url.`)
      const headers = new Headers(init?.headers)
      if (token) headers.set("authorization", `Bearer ${token}`)
      return guarded(url, { ...init, headers, signal: ended.signal })
    }
    const key = JSON.stringify(peer)
    const now = yield* Clock.currentTimeMillis
    const known = cards.get(key)
    if (known && known.until > now) return { card: known.card, fetchImpl }
    const card = yield* Effect.tryPromise({ try: () => cardOf(peer, fetchImpl), catch: failed })
    if (cards.size >= maxCards) cards.clear()
    cards.set(key, { card, until: now + cardMs })
    return { card, fetchImpl }
  })

  const ask = (peer: Peer, request: (client: Client) => Promise<Task | Message>) =>
    Effect.flatMap(reach(peer), ({ card, fetchImpl }) => {
      const transports = [
        new JsonRpcTransportFactory({ fetchImpl, legacyCompat }),
        new RestTransportFactory({ fetchImpl, legacyCompat }),
      ]
      const asked = async () =>
        replyOf(await request(await new ClientFactory({ transports }).createFromAgentCard(card)))
      return Effect.tryPromise({ try: asked, catch: failed })
    }).pipe(Effect.scoped)

  return Peers.of({
    card: (peer) =>
      Effect.map(Effect.scoped(reach(peer)), ({ card: { name, description, skills } }) => ({
        name,
        description,
        skills: skills.map((skill) => ({ id: skill.id, description: skill.description })),
      })),
    send: (peer, { message: text, context_id: contextId, task_id: taskId, return_immediately: returnImmediately }) =>
      ask(peer, (client) => {
        const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], contextId, taskId }
        return client.sendMessage(SendMessageRequest.fromJSON({ message, configuration: { returnImmediately } }))
      }),
    task: (peer, id) => ask(peer, (client) => client.getTask(GetTaskRequest.fromJSON({ id }))),
    cancel: (peer, id) => ask(peer, (client) => client.cancelTask(CancelTaskRequest.fromJSON({ id }))),
  })
})

export const layer: Layer.Layer<Peers, never, Http | Secrets> = Layer.effect(Peers, make)
