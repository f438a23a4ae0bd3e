import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SignIndex, signsOf } from "../../layers/memory/signs.ts"
import { Chela, MemoryPlane, type RecallRequest } from "../../src/index.ts"
import { asCaller, mockHttp, type MockReply } from "../../src/testing.ts"

const topics = [/dog|puppy/, /car|vehicle/, /tea|drink/, /note/]
const embeddings = { base_url: "http://localhost:9/v1/", model: "m" }

const withEndpoint = <E>(
  body: (
    tools: ReturnType<typeof toolsOf>,
    endpoint: { down: boolean; busy: number; sent: Array<string> },
  ) => Effect.Effect<void, E>,
) => {
  const endpoint = { down: false, busy: 0, sent: new Array<string>() }
  const http = mockHttp((request): MockReply => {
    const { input }: { input: Array<string> } = JSON.parse(String(request.body))
    if (endpoint.down) return { status: 503 }
    if (endpoint.busy-- > 0) return { status: 429, headers: { "retry-after": "0" } }
    if (input.length > 32) return { status: 413 }
    endpoint.sent.push(...input)
    const data = input.map((text, index) => ({ index, embedding: topics.map((topic) => (topic.test(text) ? 3 : 0)) }))
    return { json: { data: data.toReversed() } }
  })
  return Effect.flatMap(MemoryPlane, (plane) =>
    asCaller(body(toolsOf(plane), endpoint), { config: { memory: { embeddings } } }),
  ).pipe(Effect.provide(Layer.provide(Chela.runtime({}), http.layer)))
}

const toolsOf = (plane: MemoryPlane["Type"]) => ({
  plane,
  store: (memories: Record<string, string>, namespace?: string) =>
    plane.store(Object.entries(memories).map(([key, content]) => ({ key, content, namespace }))),
  keys: (query: string, more?: Partial<RecallRequest>) =>
    Effect.map(plane.recall({ query, limit: 5, ...more }), ({ memories }) => memories.map(({ key }) => key)),
})

describe("hybrid recall", () => {
  it.live("waits out a rate limit when it embeds everything, and not for a recall", () =>
    withEndpoint(({ store, plane }, endpoint) =>
      Effect.gen(function* () {
        yield* store(Object.fromEntries(Array.from({ length: 70 }, (_, i) => [`k${i}`, "a note"])))
        endpoint.busy = 3
        expect((yield* plane.recall({ query: "note", limit: 1 })).caveat).toContain("429")
        expect(yield* plane.embed()).toBe(70)
      }),
    ),
  )

  it.live("finds by meaning and by words, and follows an edit", () =>
    withEndpoint(({ store, keys, plane }, endpoint) =>
      Effect.gen(function* () {
        yield* store({ a: "has a dog", b: "drives a car", c: "ticket XK42" })
        expect(yield* keys("puppy", { mode: "bm25" })).toEqual([])
        expect(endpoint.sent).toEqual([])
        expect(yield* keys("puppy XK42")).toEqual(["a", "c"])
        expect(yield* keys("puppy XK42", { mode: "embedding" })).toEqual(["a"])
        expect(yield* keys("puppy", { namespace: "other" })).toEqual([])
        yield* plane.update("a", { content: "likes tea" })
        expect([yield* keys("puppy"), yield* keys("drink")]).toEqual([[], ["a"]])
        expect(endpoint.sent.filter((text) => text.includes("drives"))).toHaveLength(1)
      }),
    ),
  )

  it.live("searches by words while the endpoint is down, says so, and catches up afterwards", () =>
    withEndpoint(({ store, keys, plane }, endpoint) =>
      Effect.gen(function* () {
        endpoint.down = true
        yield* store({ a: "has a dog" })
        const found = yield* plane.recall({ query: "dog", limit: 5 })
        expect(found).toMatchObject({ memories: [{ key: "a" }], caveat: expect.stringContaining("503") })
        endpoint.down = false
        expect(yield* keys("puppy")).toEqual(["a"])
      }),
    ),
  )

  it.live("works through a backlog, and is not crowded out by what was purged", () =>
    withEndpoint(({ store, keys, plane }) =>
      Effect.gen(function* () {
        yield* store(Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`n${i}`, "a dog"])), "old")
        yield* store({ kept: "dog and car" })
        expect((yield* plane.recall({ query: "puppy", limit: 1 })).caveat).toContain("chela memory embed")
        expect(yield* plane.embed()).toBe(301 - 128)
        expect(yield* keys("puppy")).not.toContain("kept")
        yield* plane.purge({ namespace: "old" })
        expect(yield* keys("puppy")).toEqual(["kept"])
      }),
    ),
  )

  it("shortlists the vectors that differ in the fewest signs", () => {
    const flipped = (count: number) => signsOf(Float32Array.from({ length: 70 }, (_, i) => (i < count ? -1 : 1)))
    const index = new SignIndex(3)
    for (const [i, count] of [70, 33, 2, 64, 0, 32].entries()) index.add(i + 1, flipped(count))
    expect(index.nearest(flipped(0), 4, undefined)).toEqual([5, 3, 6, 2])
    expect(index.nearest(flipped(0), 2, new Set([1, 2, 4]))).toEqual([2, 4])
  })
})
