import * as Effect from "effect/Effect"
import type { EmbeddingsConfig } from "../../services/config/memory.ts"
import { MemoryError } from "../../services/MemoryPlane.ts"
import type { Scope } from "../search/candidates.ts"
import { dialect } from "../search/dialect.ts"
import type { Plane } from "../search/planes.ts"
import type { Ranked } from "../search/search.ts"
import type { Store } from "../stores/Database.ts"
import type { Embed } from "./embed.ts"
import { SignIndex, signsOf } from "./signs.ts"

/** The most that Text Embeddings Inference takes by default. Hosted endpoints take more. */
const batchSize = 32
const shortlist = 100
const cachedPlanes = 32
const meaningShare = 0.7

const bytesOf = ({ buffer }: Float32Array | Int32Array) => Buffer.from(buffer)
/** A copy, since typed arrays need an aligned start. */
const aligned = (bytes: Uint8Array) => new Uint8Array(bytes).buffer

const dot = (a: Float32Array, b: Float32Array) => {
  let sum = 0
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0)
  return sum
}

/** Positions are never reused and are embedded in order, so all that is new lies after the last one known. */
export const makeVectors = (store: Store, embed: Embed) => {
  const indexes = new Map<string, SignIndex>()

  const embedBatch = Effect.fnUntraced(function* (config: EmbeddingsConfig, { first, last }: Plane, waits: number) {
    const rows = yield* store.read<{ position: number; text: string }>(
      `SELECT position, key || ': ' || content AS text FROM memories WHERE position <= ? AND position > COALESCE(
        (SELECT MAX(position) FROM memory_vectors WHERE model = ? AND position BETWEEN ? AND ?), ?
      ) ORDER BY position LIMIT ${batchSize}`,
      [last, config.model, first, last, first],
    )
    if (rows.length === 0) return 0
    const vectors = yield* embed(
      config,
      rows.map(({ text }) => text),
      waits,
    )
    const insert = `INSERT INTO memory_vectors SELECT position, ?, ?, ? FROM memories WHERE position = ?
      ON CONFLICT (position) DO UPDATE SET model = excluded.model, signs = excluded.signs, vector = excluded.vector`
    yield* store.write(
      (query) =>
        Effect.forEach(vectors, (vector, i) =>
          query(insert, [config.model, bytesOf(signsOf(vector)), bytesOf(vector), rows[i]?.position]),
        ),
      { sync: false },
    )
    return rows.length
  })

  /** Embeds what is waiting, in at most so many requests. */
  const catchUp = Effect.fnUntraced(function* (config: EmbeddingsConfig, plane: Plane, requests: number, waits = 0) {
    let embedded = 0
    for (let made = 0; made < requests && embedded === made * batchSize; made++) {
      embedded += yield* embedBatch(config, plane, waits)
    }
    return { embedded, isDone: embedded < requests * batchSize }
  })

  const indexOf = Effect.fnUntraced(function* (model: string, plane: Plane, width: number, afresh: boolean) {
    const name = `${plane.first} ${width} ${model}`
    const index = (afresh ? undefined : indexes.get(name)) ?? new SignIndex(width)
    indexes.delete(name)
    indexes.set(name, index)
    for (const oldest of indexes.keys()) if (indexes.size > cachedPlanes) indexes.delete(oldest)
    const added = yield* store.read<{ position: number; signs: Uint8Array }>(
      "SELECT position, signs FROM memory_vectors WHERE model = ? AND position > ? AND position <= ? ORDER BY position",
      [model, index.positions.at(-1) ?? plane.first, plane.last],
    )
    for (const { position, signs } of added) index.add(position, new Int32Array(aligned(signs)))
    return index
  })

  const allowedBy = ({ plane, filter }: Scope) =>
    filter === undefined
      ? Effect.succeed(undefined)
      : store
          .read<{ position: number }>(`SELECT position FROM memories WHERE plane = ? AND ${filter.sql}`, [
            plane.first,
            ...filter.values,
          ])
          .pipe(Effect.map((rows) => new Set(rows.map(({ position }) => position))))

  const vectorsAt = (model: string, positions: ReadonlyArray<number>) =>
    store
      .read<{ position: number; model: string; vector: Uint8Array }>(
        dialect.atPositions("SELECT position, model, vector FROM memory_vectors"),
        [JSON.stringify(positions)],
      )
      .pipe(
        Effect.map((rows) => rows.filter((row) => row.model === model)),
        Effect.map(
          (rows) => new Map(rows.map(({ position, vector }) => [position, new Float32Array(aligned(vector))])),
        ),
      )

  /** Ranks by meaning, blended with `byWords` when that is given. */
  const rank = Effect.fnUntraced(function* (
    config: EmbeddingsConfig,
    scope: Scope,
    { text, limit }: { readonly text: string; readonly limit: number },
    byWords: ReadonlyArray<Ranked> | undefined,
  ) {
    const [wanted = new Float32Array()] = yield* embed(config, [text])
    const signs = signsOf(wanted)
    const allowed = yield* allowedBy(scope)
    const wordScores = new Map(byWords?.map(({ position, score }) => [position, score]))
    const look = Effect.fnUntraced(function* (afresh: boolean) {
      const index = yield* indexOf(config.model, scope.plane, signs.length, afresh)
      const near = index.nearest(signs, Math.max(shortlist, limit * 2), allowed)
      const vectors = yield* vectorsAt(config.model, [...near, ...wordScores.keys()])
      // The index still holds what has been deleted, which must not crowd out the rest.
      return { vectors, isStale: near.filter((position) => vectors.has(position)).length < near.length * 0.75 }
    })
    const cached = yield* look(false)
    const { vectors } = cached.isStale ? yield* look(true) : cached

    const scores = new Map(wordScores)
    for (const [position, vector] of vectors) {
      if (vector.length !== wanted.length) {
        return yield* new MemoryError({ message: `The vectors of ${config.model} have changed in size.` })
      }
      const [meaning, words] = [Math.min(1, Math.max(0, dot(wanted, vector))), wordScores.get(position)]
      if (words === undefined && meaning < config.min_similarity) continue
      scores.set(position, byWords ? meaningShare * meaning + (1 - meaningShare) * (words ?? 0) : meaning)
    }
    return Array.from(scores, ([position, score]): Ranked => ({ position, score }))
      .toSorted((a, b) => b.score - a.score || b.position - a.position)
      .slice(0, limit)
  })

  return { catchUp, rank }
}

export type Vectors = ReturnType<typeof makeVectors>
