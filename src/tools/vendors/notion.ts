import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { notionConfig } from "../../../services/config/vendors.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions, asData, requireAllowed } from "../kit/actions.ts"
import { type Api, ApiError, at, connect, JsonObject, maybe, MaybeText } from "../kit/api.ts"
import { collect, Limit } from "../kit/paging.ts"
import { reveal, settingsOf } from "../kit/settings.ts"
import { lineOf, paragraphsOf, plain } from "./notionText.ts"

const maxBlocks = 1000
const maxRequests = 40
const blocksPerRequest = 100

const Page = Schema.Struct({
  object: Schema.String,
  id: Schema.String,
  url: MaybeText,
  title: maybe(Schema.Array(Schema.Unknown)),
  properties: maybe(JsonObject),
})
const Block = Schema.Struct({ id: Schema.String, type: Schema.String, has_children: maybe(Schema.Boolean) }, JsonObject)
const Database = Schema.Struct({ data_sources: Schema.Array(Schema.Struct({ id: Schema.String, name: MaybeText })) })
const listOf = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.Struct({
    results: Schema.Array(item),
    next_cursor: MaybeText,
    request_status: maybe(Schema.Struct({ type: Schema.String })),
  })

const Properties = described(JsonObject, "Property values as Notion's API takes them")
const DatabaseId = described(Text, "A database, or one of its data sources")

const shown = ({ title, properties = {}, ...page }: typeof Page.Type) =>
  page.object === "page"
    ? { ...page, properties: Record.map(properties, plain) }
    : { ...page, title: plain(title), properties }

const pages = (api: Api, path: string, json: object, limit = 25) =>
  collect(limit, (start_cursor, page_size) =>
    Effect.map(
      api.read(listOf(Page), path, { body: { json: { ...json, start_cursor, page_size } }, onlyReads: true }),
      (list) => ({
        items: list.results.map(shown),
        next: list.next_cursor,
        isCut: list.request_status?.type === "incomplete",
      }),
    ),
  ).pipe(Effect.map(asData))

/** Rows live in a data source, and a database may have several. Search results name the source itself. */
const sourceOf = Effect.fnUntraced(function* (api: Api, id: string) {
  const { data_sources: sources } = yield* Effect.catchIf(
    api.read(Database, at`/databases/${id}`),
    (error) => error instanceof ApiError && (error.status === 404 || error.status === 400),
    () => Effect.succeed({ data_sources: [{ id }] }),
  )
  const [only, ...others] = sources
  if (only && others.length === 0) return only.id
  return yield* Tool.fail(`Give one of this database's data sources as database_id: ${JSON.stringify(sources)}`)
})

const contentOf = Effect.fnUntraced(function* (api: Api, pageId: string) {
  const lines: Array<string> = []
  let requests = 0
  const visit = (id: string, indent: string): Effect.Effect<void, { readonly message: string }> =>
    Effect.gen(function* () {
      if (++requests > maxRequests) return void lines.push(`${indent}[What is nested here was not read.]`)
      const { items, more } = yield* collect(maxBlocks, (start_cursor, page_size) =>
        Effect.map(
          api.read(listOf(Block), at`/blocks/${id}/children`, { query: { start_cursor, page_size } }),
          (list) => ({
            items: list.results,
            next: list.next_cursor,
          }),
        ),
      )
      for (const block of items) {
        const isOwnPage = block.type.startsWith("child_")
        lines.push(indent + lineOf(block) + (isOwnPage ? ` ${block.id}` : ""))
        if (block.has_children && !isOwnPage) yield* visit(block.id, `${indent}  `)
      }
      if (more) lines.push(`${indent}[Blocks past the first ${maxBlocks} were not read.]`)
    })
  yield* visit(pageId, "")
  return lines.join("\n")
})

/** What does not fit into the first request is appended. */
const createPage = Effect.fnUntraced(function* (api: Api, fields: object, content: string) {
  const [first = [], ...rest] = Arr.chunksOf(paragraphsOf(content), blocksPerRequest)
  const page = yield* api.read(Page, "/pages", { body: { json: { ...fields, children: first } } })
  for (const [index, children] of rest.entries()) {
    const kept = `The page ${page.id} was created with only its first ${(index + 1) * blocksPerRequest} paragraphs.`
    yield* Effect.catchAll(
      api.send(at`/blocks/${page.id}/children`, { method: "PATCH", body: { json: { children } } }),
      ({ message }) => Tool.fail(`${kept} ${message}`),
    )
  }
  return page
})

export default Tool.make({
  name: "notion",
  description: "Search Notion, query a database, and read, create or update pages.",
  ...actions<Api>({
    search: action(Schema.Struct({ query: Schema.optional(Schema.String), limit: Limit }), {
      run: ({ query, limit }, api) => pages(api, "/search", { query }, limit),
    }),
    query_database: action(
      Schema.Struct({
        database_id: DatabaseId,
        filter: Schema.optional(JsonObject),
        sorts: Schema.optional(Schema.Array(JsonObject)),
        limit: Limit,
      }),
      {
        run: ({ database_id, filter, sorts, limit }, api) =>
          Effect.flatMap(sourceOf(api, database_id), (id) =>
            pages(api, at`/data_sources/${id}/query`, { filter, sorts }, limit),
          ),
      },
    ),
    read_page: action(Schema.Struct({ page_id: Text }), {
      run: ({ page_id }, api) =>
        Effect.zipWith(api.read(Page, at`/pages/${page_id}`), contentOf(api, page_id), (page, content) =>
          asData({ ...shown(page), content }),
        ),
    }),
    create_page: action(
      Schema.Struct({
        database_id: Schema.optional(DatabaseId),
        parent_page_id: Schema.optional(Text),
        properties: Properties,
        content: Schema.optional(described(Text, "One paragraph a line")),
      }),
      {
        asks: ({ database_id, parent_page_id }) => `Create a Notion page in ${database_id ?? parent_page_id}`,
        run: Effect.fnUntraced(function* ({ database_id, parent_page_id, properties, content = "" }, api: Api) {
          if (!database_id === !parent_page_id) return yield* Tool.fail("Give database_id or parent_page_id.")
          const parent = database_id
            ? { data_source_id: yield* sourceOf(api, database_id) }
            : { page_id: parent_page_id }
          return asData(shown(yield* createPage(api, { parent, properties }, content)))
        }),
      },
    ),
    update_page: action(Schema.Struct({ page_id: Text, properties: Properties }), {
      asks: ({ page_id, properties }) => `Change ${Object.keys(properties).join(", ")} of the Notion page ${page_id}`,
      run: ({ page_id, properties }, api) =>
        Effect.map(api.read(Page, at`/pages/${page_id}`, { method: "PATCH", body: { json: { properties } } }), (page) =>
          asData(shown(page)),
        ),
    }),
  }),
  needs: [AgentConfig, Http, Secrets],
  gates: [{ key: "notion.enabled" }],
  run: (call) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(notionConfig)
      yield* requireAllowed(call.name, config.allowed_actions, "notion.allowed_actions")
      const headers = { authorization: `Bearer ${yield* reveal(config.api_key)}`, "notion-version": "2025-09-03" }
      return yield* call.run(yield* connect({ name: "Notion", tool: "notion", base: config.base_url, headers }))
    }),
})
