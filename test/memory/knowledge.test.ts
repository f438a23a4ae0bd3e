import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { builtins, Chela, type Knowledge } from "../../src/index.ts"
import { mockKnowledge, runTool, type TestCaller } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

const call = (action: string, input: object = {}, caller?: TestCaller) =>
  runTool(builtins.knowledge, { action, ...input }, caller)
const ask = (action: string, input?: object) => Effect.map(call(action, input), ({ output }) => JSON.parse(output))
const capture = (node_type: string, title: string, more: object = {}) =>
  Effect.map(ask("capture", { node_type, title, content: title, ...more }), ({ node_id }): string => node_id)
const relate = (from_id: string, relation: string, to_id: string) => ask("relate", { from_id, relation, to_id })
const titled = (...titles: ReadonlyArray<string>) => titles.map((title) => ({ title }))

contract<Knowledge, []>(
  "Knowledge",
  { live: () => Chela.runtime({ home: folder() }), mock: () => mockKnowledge().layer },
  (layer) => {
    const test = <E>(name: string, body: () => Effect.Effect<void, E, Knowledge>) =>
      it.effect(name, () => Effect.provide(body(), layer()))

    test("searches, suggests, and ranks experts by what they wrote", () =>
      Effect.gen(function* () {
        const ada = yield* capture("expert", "Ada")
        const bob = yield* capture("expert", "Bob", { tags: ["redis"] })
        const pattern = yield* capture("pattern", "Caching reads", {
          tags: ["Redis ", "speed"],
          source_project: "shop",
        })
        yield* capture("decision", "Cache nothing 缓存", { tags: ["speed"] })
        expect(yield* relate(pattern, "authored_by", ada)).toEqual({ created: true })
        expect(yield* relate(pattern, "authored_by", ada)).toEqual({ created: false })

        const found = (input: object) => Effect.map(ask("search", input), ({ results }) => results)
        expect(yield* found({ query: "cached" })).toHaveLength(2)
        expect(yield* found({ query: "缓存" })).toMatchObject([{ type: "decision" }])
        for (const filters of [{ node_type: "pattern" }, { tags: ["speed", "REDIS"] }, { project: "shop" }]) {
          expect(yield* found({ query: "cache", filters })).toMatchObject(titled("Caching reads"))
          expect(yield* found({ filters })).toMatchObject(titled("Caching reads"))
        }
        expect((yield* ask("suggest", { query: "slow reads" })).suggestions).toMatchObject([
          { id: pattern, related: [{ relation: "authored_by", direction: "out", node: { id: ada } }] },
        ])
        expect((yield* ask("expert_find", { tags: ["redis", "speed"] })).experts).toMatchObject([
          { id: ada, score: 2 },
          { id: bob, score: 1 },
        ])
        expect(yield* ask("graph_stats")).toEqual({
          nodes: { expert: 2, decision: 1, pattern: 1 },
          edges: { authored_by: 1 },
          topTags: ["redis", "speed"].map((tag) => ({ tag, count: 2 })),
        })
      }))

    test("gives a client's network and log, the latest first, and says when there is more", () =>
      Effect.gen(function* () {
        const client_id = yield* capture("client", "Acme")
        yield* relate(yield* capture("contact", "Cy"), "contact_of", client_id)
        yield* relate(yield* capture("expert", "Di"), "manages_client", client_id)
        yield* relate(client_id, "interacted_with", yield* capture("interaction", "Call"))
        yield* relate(yield* capture("interaction", "Lunch"), "interacted_with", client_id)
        expect(yield* ask("client_network", { client_id })).toMatchObject({
          contacts: titled("Cy"),
          managers: titled("Di"),
          interactions: titled("Lunch", "Call"),
          more: false,
        })
        expect(yield* ask("interaction_log", { client_id, limit: 1 })).toMatchObject({
          interactions: titled("Lunch"),
          more: true,
        })
        const { neighbors } = yield* ask("graph_neighbors", { node_id: client_id })
        expect(neighbors).toMatchObject(["in", "out", "in", "in"].map((direction) => ({ direction })))
      }))

    test("says what is wrong with a call", () =>
      Effect.gen(function* () {
        const id = yield* capture("lesson", "One")
        const node = { node_type: "lesson", title: "Two", content: "c" }
        expect((yield* call("capture", { title: "t" })).error).toContain("node_type")
        expect((yield* call("relate", { from_id: id, relation: "uses", to_id: "x" })).error).toContain('no node "x"')
        expect((yield* call("client_network", { client_id: id })).error).toContain("not client")
        expect((yield* call("capture", node, { config: { knowledge: { max_nodes: 1 } } })).error).toContain("full")
      }))

    test("picks the lessons out of a text", () =>
      Effect.gen(function* () {
        const content =
          "# Lessons\r\n\r\nIt was Monday. We learned that v1.2\r\nleaks.\r\n- Never deploy late\r\n- Lunch"
        expect(yield* ask("lessons_extract", { content })).toEqual({
          lessons: ["We learned that v1.2 leaks.", "Never deploy late"],
        })
      }))
  },
)
