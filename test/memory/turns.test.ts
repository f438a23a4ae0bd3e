import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Agent, builtins, type ModelRequest } from "../../src/index.ts"
import { calling, scripted } from "../support/agent.ts"

const tools = [builtins.memory_store, builtins.memory_recall]
const lastOf = (request: ModelRequest | undefined) => JSON.stringify(request?.messages.at(-1))
const remember = (key: string, content: string) => Agent.callTool("memory_store", { key, content })

describe("memories in a turn", () => {
  it.effect("come after the message they bear on, once, and leave all that went before unchanged", () => {
    const { layer, requests } = scripted(["a", "b", "c"], { tools })
    return Effect.gen(function* () {
      yield* remember("drink", "Takes coffee black")
      yield* remember("editor", "Uses Helix")
      for (const text of ["Hello", "Which coffee should I order?", "And more coffee?"]) {
        yield* Agent.run(text, { session: "s" })
      }
      expect(requests.map((request) => lastOf(request).includes("coffee black"))).toEqual([false, true, false])
      expect(JSON.stringify(requests)).not.toContain("Helix")
      expect(new Set(requests.map(({ system }) => system)).size).toBe(1)
      expect(requests[2]?.messages.slice(0, 3)).toEqual(requests[1]?.messages)
    }).pipe(Effect.provide(layer))
  })

  it.effect("stay away from a run that may not recall", () => {
    const { layer, requests } = scripted(["a"], { tools })
    return Effect.gen(function* () {
      yield* remember("drink", "Takes coffee black")
      yield* Agent.run("coffee?", { onlyTools: ["memory_store"] })
      expect(lastOf(requests[0])).not.toContain("black")
    }).pipe(Effect.provide(layer))
  })

  it.effect("go to the private plane for as long as a pinned session lasts", () => {
    const { layer } = scripted(["a", calling("memory_store", { key: "k", content: "diary" }), "b"], { tools })
    return Effect.gen(function* () {
      yield* Agent.run("first", { session: "s", plane: "private" })
      yield* Agent.run("second", { session: "s" })
      expect((yield* Agent.callTool("memory_recall", {})).data).toEqual([])
      expect((yield* Agent.callTool("memory_recall", {}, { plane: "private" })).data).toMatchObject([{ key: "k" }])
      const moved = yield* Effect.flip(Agent.run("third", { session: "s", plane: "other" }))
      expect(moved.message).toContain("pinned")
    }).pipe(Effect.provide(layer))
  })
})
