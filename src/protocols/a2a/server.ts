import { A2A_PROTOCOL_VERSION, AgentCard } from "@a2a-js/sdk"
import { DefaultRequestHandler, JsonRpcTransportHandler, ServerCallContext, validateVersion } from "@a2a-js/sdk/server"
import * as Effect from "effect/Effect"
import { version } from "../../../layers/version.ts"
import { makeExecutor, recentTasks } from "./tasks.ts"

const cardOf = (name: string, description: string, url: string) => ({
  name,
  description,
  version,
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: A2A_PROTOCOL_VERSION }],
  capabilities: { streaming: false, pushNotifications: false },
  securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  securityRequirements: [{ schemes: { bearer: { list: [] } } }],
  defaultInputModes: ["text/plain", "application/json"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "ask", name, description, tags: ["general"] }],
})

/** The agent card, and the answer to one JSON-RPC request. */
export const makeA2aServer = Effect.map(makeExecutor, (executor) => {
  const capabilities = AgentCard.fromJSON(cardOf("", "", ""))
  const handler = new JsonRpcTransportHandler(new DefaultRequestHandler(capabilities, recentTasks(), executor))
  const answer = async (body: string, requestedVersion = A2A_PROTOCOL_VERSION): Promise<unknown> => {
    try {
      validateVersion(requestedVersion, capabilities, "JSONRPC")
      return await handler.handle(body, new ServerCallContext({ requestedVersion }))
    } catch (error) {
      return { jsonrpc: "2.0", id: null, error: JsonRpcTransportHandler.mapToJSONRPCError(error) }
    }
  }
  return { cardOf, answer }
})
