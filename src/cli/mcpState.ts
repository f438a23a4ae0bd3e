import * as Effect from "effect/Effect"
import { Mcp, McpError } from "../../services/Mcp.ts"
import { Redactor } from "../../services/Redactor.ts"

const checkSecs = 20

/** Connects to an MCP server, and says how it is. */
export const stateOf = Effect.fnUntraced(function* (server: string) {
  const { redact } = yield* Redactor
  return yield* (yield* Mcp).check(server).pipe(
    Effect.timeoutFail({
      duration: checkSecs * 1000,
      onTimeout: () => new McpError({ message: `No answer in ${checkSecs} s.` }),
    }),
    Effect.match({
      onSuccess: (tools) => ({ name: server, status: "connected", tools, reason: undefined }),
      onFailure: ({ message }) => ({ name: server, status: "failed", tools: [], reason: redact(message) }),
    }),
  )
})
