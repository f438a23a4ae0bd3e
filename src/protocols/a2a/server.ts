import { A2A_PROTOCOL_VERSION, AgentCard, type SendMessageRequest } from "@a2a-js/sdk"
import { RequestMalformedError, UnsupportedOperationError } from "@a2a-js/sdk/errors"
import { DefaultRequestHandler, JsonRpcTransportHandler, ServerCallContext, validateVersion } from "@a2a-js/sdk/server"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { textOfParts } from "../../../layers/a2a/parts.ts"
import { version } from "../../../layers/version.ts"
import { makeExecutor, recentTasks } from "./tasks.ts"

/** A task is stored as its events are relayed, so `relay` must run to its end, also when nobody listens any more. */
type Reply = { readonly json: unknown } | { readonly relay: (send: (event: object) => void) => Promise<void> }

const idOf = (body: string): unknown => Either.getOrNull(Either.try(() => JSON.parse(body).id ?? null))

const cardOf = (name: string, description: string, url: string) => ({
  name,
  description,
  version,
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: A2A_PROTOCOL_VERSION }],
  capabilities: { streaming: true, pushNotifications: false },
  securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  securityRequirements: [{ schemes: { bearer: { list: [] } } }],
  defaultInputModes: ["text/plain", "application/json"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "ask", name, description, tags: ["general"] }],
})

/** The agent card, and the answer to one JSON-RPC request. */
export const makeA2aServer = Effect.map(makeExecutor, ({ executor, isRunning }) => {
  const capabilities = AgentCard.fromJSON(cardOf("", "", ""))
  /** A task is one turn. A second message to it would be handed the answer to the first. */
  const checked = (request: SendMessageRequest) => {
    if (textOfParts(request.message?.parts).trim() === "") throw new RequestMalformedError("The message is empty.")
    if (!isRunning(request.message?.taskId ?? "")) return request
    throw new UnsupportedOperationError("The task is still working. Send the message with its contextId only.")
  }
  class OneTurnPerTask extends DefaultRequestHandler {
    override async sendMessage(request: SendMessageRequest, context: ServerCallContext) {
      return super.sendMessage(checked(request), context)
    }
    override async *sendMessageStream(request: SendMessageRequest, context: ServerCallContext) {
      yield* super.sendMessageStream(checked(request), context)
    }
  }
  const handler = new JsonRpcTransportHandler(new OneTurnPerTask(capabilities, recentTasks(), executor))
  const answer = async (body: string, requestedVersion = A2A_PROTOCOL_VERSION): Promise<Reply> => {
    try {
      validateVersion(requestedVersion, capabilities, "JSONRPC")
      const reply = await handler.handle(body, new ServerCallContext({ requestedVersion }))
      if (!(Symbol.asyncIterator in reply)) return { json: reply }
      // A request that is refused fails at its first event, and gets a plain error.
      const first = await reply.next()
      return {
        relay: async (send) => {
          if (!first.done) send(first.value)
          for await (const event of reply) send(event)
        },
      }
    } catch (error) {
      return { json: { jsonrpc: "2.0", id: idOf(body), error: JsonRpcTransportHandler.mapToJSONRPCError(error) } }
    }
  }
  return { cardOf, answer }
})
