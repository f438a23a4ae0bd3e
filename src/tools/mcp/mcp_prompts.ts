import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Mcp } from "../../../services/Mcp.ts"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { listing, located } from "./browsing.ts"

export default Tool.make({
  name: "mcp_prompts",
  description: "List or fill in the prompt templates of the connected MCP servers.",
  input: Schema.Struct({
    action: Schema.Literal("list", "get"),
    server: Schema.optional(Schema.String),
    cursor: Schema.optional(Schema.String),
    name: Schema.optional(described(Schema.String, "SERVER__NAME, as listed")),
    arguments: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  }),
  needs: [Mcp],
  gates: [{ key: "mcp.servers" }],
  readOnly: true,
  run: ({ action, server, cursor, name, arguments: args = {} }) =>
    Effect.gen(function* () {
      if (action === "list") return yield* listing("prompts", server, cursor)
      const found = yield* located("name", name, server)
      return yield* (yield* Mcp).prompt(found.server, found.id, args)
    }),
})
