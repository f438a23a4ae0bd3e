import { StdioServerTransport } from "@modelcontextprotocol/server/stdio"
import * as Effect from "effect/Effect"
import type { Principal } from "../../../services/Principal.ts"
import { serveConnection } from "./server.ts"

const maxBufferSize = 64 * 1024 * 1024

/** Ends when the client closes its end. */
export const serveStdio = (principal: Principal) =>
  Effect.flatMap(
    serveConnection(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize }), principal),
    ({ left }) => left,
  )
