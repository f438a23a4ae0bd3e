import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Knowledge, type NeighbourSearch, nodeTypes, relations } from "../../../services/Knowledge.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { lessonsIn } from "./lessons.ts"

const Tags = Schema.optional(Schema.Array(Schema.String).pipe(Schema.maxItems(100)))
const NodeType = Schema.optional(Schema.Literal(...nodeTypes))

const parameters = Schema.Struct({
  node_type: NodeType,
  title: Schema.optional(Text),
  content: Schema.optional(Text),
  tags: Tags,
  source_project: Schema.optional(Text),
  query: Schema.optional(Schema.String),
  from_id: Schema.optional(Text),
  to_id: Schema.optional(Text),
  relation: Schema.optional(Schema.Literal(...relations)),
  node_id: Schema.optional(Text),
  client_id: Schema.optional(Text),
  limit: Schema.optional(Whole(1, 100)),
  filters: Schema.optional(Schema.Struct({ node_type: NodeType, tags: Tags, project: Schema.optional(Text) })),
})
type Parameters = typeof parameters.Type

const required = <K extends keyof Parameters>(input: Parameters, name: K) => {
  const value = input[name]
  return value === undefined ? Tool.fail(`This action needs ${name}.`) : Effect.succeed(value)
}

/** A filter given beside `filters` rather than in it must not be ignored. */
const searchOf = ({ filters, limit = 10, ...input }: Parameters) => ({
  query: input.query,
  type: filters?.node_type ?? input.node_type,
  tags: filters?.tags ?? input.tags,
  project: filters?.project ?? input.source_project,
  limit,
})

/** Asks for one more than the limit, to be able to say that the list was cut. */
const around = Effect.fnUntraced(function* (id: string, search: NeighbourSearch) {
  const found = yield* (yield* Knowledge).neighbours(id, { ...search, limit: search.limit + 1 })
  return { neighbours: found.slice(0, search.limit), more: found.length > search.limit }
})

const linked = (id: string, search: NeighbourSearch) =>
  Effect.map(around(id, search), ({ neighbours, more }) => ({
    nodes: [...new Map(neighbours.map(({ node }) => [node.id, node])).values()],
    more,
  }))

const clientOf = Effect.fnUntraced(function* (input: Parameters) {
  const node = yield* (yield* Knowledge).get(yield* required(input, "client_id"))
  return node.type === "client" ? node : yield* Tool.fail(`${node.id} is of type ${node.type}, not client.`)
})

const actions = {
  capture: Effect.fnUntraced(function* (input: Parameters) {
    const { id } = yield* (yield* Knowledge).capture({
      type: yield* required(input, "node_type"),
      title: yield* required(input, "title"),
      content: yield* required(input, "content"),
      tags: input.tags,
      project: input.source_project,
    })
    return { node_id: id }
  }),
  search: Effect.fnUntraced(function* (input: Parameters) {
    return { results: yield* (yield* Knowledge).search(searchOf(input)) }
  }),
  relate: Effect.fnUntraced(function* (input: Parameters) {
    const [from, to] = [yield* required(input, "from_id"), yield* required(input, "to_id")]
    return { created: yield* (yield* Knowledge).relate(from, yield* required(input, "relation"), to) }
  }),
  suggest: Effect.fnUntraced(function* (input: Parameters) {
    const graph = yield* Knowledge
    const query = input.content ?? (yield* required(input, "query"))
    const found = yield* graph.search({ ...searchOf(input), query })
    const suggestions = yield* Effect.forEach(found, (node) =>
      Effect.map(graph.neighbours(node.id, { limit: 5 }), (links) => ({
        ...node,
        related: links.map((link) => ({ ...link, node: Struct.pick(link.node, "id", "type", "title") })),
      })),
    )
    return { suggestions }
  }),
  expert_find: Effect.fnUntraced(function* (input: Parameters) {
    const tags = input.filters?.tags ?? (yield* required(input, "tags"))
    return { experts: yield* (yield* Knowledge).experts(tags, input.limit ?? 10) }
  }),
  lessons_extract: (input: Parameters) =>
    Effect.map(required(input, "content"), (content) => ({ lessons: lessonsIn(content) })),
  graph_stats: () => Effect.flatMap(Knowledge, (graph) => graph.stats()),
  graph_neighbors: Effect.fnUntraced(function* (input: Parameters) {
    const { relation, limit = 25 } = input
    const { neighbours, more } = yield* around(yield* required(input, "node_id"), {
      ...searchOf(input),
      relation,
      limit,
    })
    return { neighbors: neighbours, more }
  }),
  client_network: Effect.fnUntraced(function* (input: Parameters) {
    const client = yield* clientOf(input)
    const { limit = 25 } = input
    const contacts = yield* linked(client.id, { relation: "contact_of", limit })
    const managers = yield* linked(client.id, { relation: "manages_client", limit })
    const interactions = yield* linked(client.id, { type: "interaction", limit })
    const more = contacts.more || managers.more || interactions.more
    return { client, contacts: contacts.nodes, managers: managers.nodes, interactions: interactions.nodes, more }
  }),
  interaction_log: Effect.fnUntraced(function* (input: Parameters) {
    const { nodes, more } = yield* linked((yield* clientOf(input)).id, {
      type: "interaction",
      limit: input.limit ?? 20,
    })
    return { interactions: nodes, more }
  }),
}

export default Tool.make({
  name: "knowledge",
  description: "Keep and search a graph of decisions, patterns, lessons, experts and clients.",
  input: Schema.Struct({
    action: described(
      Schema.Literal(...Struct.keys(actions)),
      "capture: node_type, title, content. search, suggest: query. relate: from_id, relation, to_id. expert_find: tags. lessons_extract: content (stores nothing). graph_neighbors: node_id. client_network, interaction_log: client_id",
    ),
    ...parameters.fields,
  }),
  needs: [Knowledge],
  gates: [{ key: "knowledge.enabled" }],
  readOnly: ({ action }) => action !== "capture" && action !== "relate",
  run: (input) =>
    Effect.gen(function* () {
      return { data: yield* actions[input.action](input) }
    }),
})
