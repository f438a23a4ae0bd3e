import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Mcp } from "../../../services/Mcp.ts"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { listing, located } from "./browsing.ts"

export default Tool.make({
  name: "mcp_resources",
  description: "List or read the resources, such as documents and records, of the connected MCP servers.",
  input: Schema.Struct({
    action: Schema.Literal("list", "read"),
    server: Schema.optional(Schema.String),
    cursor: Schema.optional(Schema.String),
    uri: Schema.optional(described(Schema.String, "SERVER__URI, as listed")),
  }),
  needs: [Mcp],
  gates: [{ key: "mcp.servers" }],
  readOnly: true,
  run: ({ action, server, cursor, uri }) =>
    Effect.gen(function* () {
      if (action === "list") return yield* listing("resources", server, cursor)
      const found = yield* located("uri", uri, server)
      return yield* (yield* Mcp).resource(found.server, found.id)
    }),
})
