import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import { memoryConfig } from "../../services/config/memory.ts"
import { MemoryError, type Recalled, type RecallRequest } from "../../services/MemoryPlane.ts"
import type { StoreError } from "../../services/StoreError.ts"
import type { Scope } from "../search/candidates.ts"
import { dialect } from "../search/dialect.ts"
import { emptyPlane } from "../search/planes.ts"
import { type Ranked, search } from "../search/search.ts"
import { indexTerms } from "../search/terms.ts"
import type { Query } from "../stores/Database.ts"
import { columns, entryOf, filterOf, type MemoryRow, planes } from "./tables.ts"
import type { Vectors } from "./vectors.ts"

export const noEndpoint = "No endpoint is set in memory.embeddings."
const backlog = "Some memories were searched by words alone. `chela memory embed` embeds them all."

/** With `text`, only those that hold it letter for letter. */
const latest = ({ query, plane, filter }: Scope, limit: number, text = "") =>
  query<MemoryRow>(
    `SELECT ${columns} FROM memories WHERE plane = ? AND ${filter?.sql ?? "TRUE"}
     AND key || ' ' || content LIKE ? ESCAPE '\\' ORDER BY updated_at DESC, position DESC LIMIT ?`,
    [plane.first, ...(filter?.values ?? []), `%${text.replaceAll(/[\\%_]/g, "\\$&")}%`, limit],
  ).pipe(Effect.map((rows) => rows.map(entryOf)))

const entriesAt = Effect.fnUntraced(function* ({ query }: Scope, ranked: ReadonlyArray<Ranked>) {
  const rows = yield* query<MemoryRow>(dialect.atPositions(`SELECT ${columns} FROM memories`), [
    JSON.stringify(ranked.map(({ position }) => position)),
  ])
  const byPosition = new Map(rows.map((row) => [row.position, entryOf(row)]))
  return ranked.flatMap(({ position, score }) => {
    const entry = byPosition.get(position)
    return entry ? [{ ...entry, score }] : []
  })
})

export const recall = Effect.fnUntraced(function* (
  query: Query,
  vectors: Vectors,
  request: RecallRequest,
): Effect.fn.Return<Recalled, MemoryError | StoreError> {
  const { limit, mode = "hybrid", since = -Infinity, until = Infinity } = request
  if (since > until) return yield* new MemoryError({ message: "since must not be later than until." })
  const plane = yield* planes.current(query)
  if (plane === emptyPlane) return { memories: [] }
  const scope = { query, table: "memories", plane, filter: filterOf(request) }
  const text = request.query?.trim().slice(0, 2000) ?? ""
  if (text === "" || text === "*") return { memories: yield* latest(scope, limit) }
  if (indexTerms(text).length === 0) return { memories: yield* latest(scope, limit, text) }

  const config = memoryConfig.of((yield* currentCaller).generation).embeddings
  const byWordsAlone = (why?: string) =>
    Effect.flatMap(search(scope, text, limit), (ranked) => entriesAt(scope, ranked)).pipe(
      Effect.map((memories) => ({ memories, caveat: why && `Searched by words alone. ${why}` })),
    )
  if (mode === "bm25" || config === undefined) return yield* byWordsAlone(mode === "embedding" ? noEndpoint : undefined)

  return yield* Effect.gen(function* () {
    const { isDone } = yield* vectors.catchUp(config, plane, 4)
    const byWords = mode === "hybrid" || !isDone ? yield* search(scope, text, Math.max(limit, 25)) : undefined
    const ranked = yield* vectors.rank(config, scope, { text, limit }, byWords)
    return { memories: yield* entriesAt(scope, ranked), caveat: isDone ? undefined : backlog }
  }).pipe(Effect.catchTag("MemoryError", ({ message }) => byWordsAlone(message)))
})
