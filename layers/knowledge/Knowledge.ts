import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { knowledgeConfig } from "../../services/config/memory.ts"
import { newId } from "../../services/Id.ts"
import { Knowledge, KnowledgeError, type Neighbour, type NewNode } from "../../services/Knowledge.ts"
import { dialect } from "../search/dialect.ts"
import { currentWriter, type Plane, where } from "../search/planes.ts"
import { search, termsColumn } from "../search/search.ts"
import { Database, type Query } from "../stores/Database.ts"
import { columns, knowledgeTables, nodeOf, type NodeRow, planes } from "./tables.ts"

const limits = { title: 1000, content: 200_000, tags: 100 }

const tidyTags = (tags: ReadonlyArray<string> = []) =>
  [...new Set(tags.map((tag) => tag.trim().normalize().toLowerCase()))].filter(Boolean)

const check = ({ title, content, tags = [] }: NewNode) =>
  title.length > limits.title || content.length > limits.content || tags.length > limits.tags
    ? new KnowledgeError({
        message: `A node is limited to ${limits.title} characters of title, ${limits.content} of content and ${limits.tags} tags.`,
      })
    : Effect.void

const rowOf = (query: Query, { first, last }: Plane, id: string) =>
  query<NodeRow>(`SELECT ${columns} FROM nodes WHERE id = ? AND position BETWEEN ? AND ?`, [id, first, last]).pipe(
    Effect.flatMap(([row]) =>
      row ? Effect.succeed(row) : new KnowledgeError({ message: `There is no node "${id}". Search to find its id.` }),
    ),
  )

export const makeKnowledge = (database: Database["Type"]): Knowledge["Type"] => {
  const { read, write } = database.store("knowledge", knowledgeTables)
  const existing = (id: string) => Effect.flatMap(planes.current(read), (plane) => rowOf(read, plane, id))

  const countsOf = ({ first, last }: Plane, table: string, position: string, label: string, most: number) =>
    read<{ label: string; count: number }>(
      `SELECT ${label} AS label, COUNT(*) AS count FROM ${table} WHERE ${position} BETWEEN ? AND ?
       GROUP BY ${label} ORDER BY count DESC, label LIMIT ?`,
      [first, last, most],
    ).pipe(Effect.map((rows) => rows.map(({ label: name, count }) => [name, count] as const)))

  return {
    capture: Effect.fnUntraced(function* (given) {
      yield* check(given)
      const { max_nodes } = knowledgeConfig.of((yield* currentCaller).generation)
      const { planeName, session, now } = yield* currentWriter
      const { type, title, content, project } = given
      const [id, tags] = [newId("node"), tidyTags(given.tags)]
      const row = [id, type, project ?? null, session, now, JSON.stringify(tags), title]
      yield* write(
        Effect.fnUntraced(function* (query) {
          const { plane, position } = yield* planes.reserve(query, planeName, 1)
          if (position - plane.first > max_nodes) {
            yield* new KnowledgeError({ message: `The graph is full: knowledge.max_nodes is ${max_nodes}.` })
          }
          const terms = termsColumn(title, content, ...tags)
          yield* query("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [position, ...row, terms, content])
          for (const tag of tags) yield* query("INSERT INTO node_tags VALUES (?, ?)", [tag, position])
        }),
      )
      return { id, type, title, content, tags, project, createdAt: now }
    }),

    get: (id) => Effect.map(existing(id), nodeOf),

    search: Effect.fnUntraced(function* ({ query: text = "", type, tags, project, limit }) {
      const plane = yield* planes.current(read)
      const hasTag = "EXISTS (SELECT 1 FROM node_tags WHERE tag = ? AND node = position)"
      const filter = where(
        ["type = ?", type],
        ["project = ?", project],
        ...tidyTags(tags).map((tag) => [hasTag, tag] as const),
      )
      if (["", "*"].includes(text.trim())) {
        const latest = yield* read<NodeRow>(
          `SELECT ${columns} FROM nodes WHERE position BETWEEN ? AND ? AND ${filter?.sql ?? "TRUE"}
           ORDER BY position DESC LIMIT ?`,
          [plane.first, plane.last, ...(filter?.values ?? []), limit],
        )
        return latest.map(nodeOf)
      }
      const ranked = yield* search({ query: read, table: "nodes", plane, filter }, text, limit)
      const order = ranked.map(({ position }) => position)
      const rows = yield* read<NodeRow>(dialect.atPositions(`SELECT ${columns} FROM nodes`), [JSON.stringify(order)])
      return rows.toSorted((a, b) => order.indexOf(a.position) - order.indexOf(b.position)).map(nodeOf)
    }),

    relate: Effect.fnUntraced(function* (from, relation, to) {
      if (from === to) return yield* new KnowledgeError({ message: "A node cannot be related to itself." })
      const edge = [(yield* existing(from)).position, relation, (yield* existing(to)).position]
      const added = yield* write((query) =>
        query("INSERT INTO edges VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING source", edge),
      )
      return added.length > 0
    }),

    neighbours: Effect.fnUntraced(function* (id, { relation, type, limit }) {
      const { position } = yield* existing(id)
      const { sql = "TRUE", values = [] } = where(["relation = ?", relation], ["type = ?", type]) ?? {}
      const rows = yield* read<NodeRow & Omit<Neighbour, "node">>(
        `SELECT relation, direction, ${columns} FROM (
          SELECT relation, 'out' AS direction, target AS other FROM edges WHERE source = ?
          UNION ALL SELECT relation, 'in', source FROM edges WHERE target = ?
        ) links JOIN nodes ON position = other WHERE ${sql} ORDER BY position DESC, relation LIMIT ?`,
        [position, position, ...values, limit],
      )
      return rows.map((row) => ({ relation: row.relation, direction: row.direction, node: nodeOf(row) }))
    }),

    experts: Effect.fnUntraced(function* (given, limit) {
      const { first, last } = yield* planes.current(read)
      const tags = tidyTags(given)
      if (tags.length === 0) return []
      const rows = yield* read<NodeRow & { score: number }>(
        `WITH tagged AS (
          SELECT node FROM node_tags WHERE tag IN (${tags.map(() => "?").join()}) AND node BETWEEN ? AND ?
        ), credits AS (
          SELECT node FROM tagged
          UNION ALL SELECT target FROM tagged JOIN edges ON source = node AND relation = 'authored_by'
        )
        SELECT ${columns}, COUNT(*) AS score FROM credits JOIN nodes ON position = node WHERE type = 'expert'
        GROUP BY position ORDER BY score DESC, position LIMIT ?`,
        [...tags, first, last, limit],
      )
      return rows.map((row) => ({ ...nodeOf(row), score: row.score }))
    }),

    stats: Effect.fnUntraced(function* () {
      const plane = yield* planes.current(read)
      return {
        nodes: Object.fromEntries(yield* countsOf(plane, "nodes", "position", "type", 100)),
        edges: Object.fromEntries(yield* countsOf(plane, "edges", "source", "relation", 100)),
        topTags: (yield* countsOf(plane, "node_tags", "node", "tag", 10)).map(([tag, count]) => ({ tag, count })),
      }
    }),
  }
}

export const layer: Layer.Layer<Knowledge, never, Database> = Layer.effect(
  Knowledge,
  Effect.map(Database, makeKnowledge),
)
