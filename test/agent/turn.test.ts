import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/TestClock"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { Agent, Tool } from "../../src/index.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const say = (text: string) => calling("echo", { text })
const times = <A>(count: number, make: (i: number) => A) => Array.from({ length: count }, (_, i) => make(i))

describe("a turn", () => {
  it.effect("streams its events, the answer last", () =>
    Effect.gen(function* () {
      const { layer } = scripted([say("hi"), { text: "Done.", usage: { outputTokens: 3 } }], { tools: [echo] })
      const events = [...(yield* Effect.provide(Stream.runCollect(Agent.stream("Go.")), layer))]
      expect(events.map(({ type }) => type).join(" ")).toBe("started step tool_call tool_result text step answer")
      expect(events.at(-1)).toMatchObject({ answer: { text: "Done.", stop: "completed", usage: { outputTokens: 3 } } })
    }),
  )

  it.effect("runs read-only calls together and others alone, with results in call order", () =>
    Effect.gen(function* () {
      const order: Array<string> = []
      const secondEnded = yield* Effect.makeLatch()
      const step = Tool.make({
        name: "step",
        description: "A step.",
        input: Schema.Struct({ id: Schema.String }),
        needs: [],
        readOnly: ({ id }) => id !== "write",
        run: Effect.fnUntraced(function* ({ id }) {
          if (id === "first") yield* secondEnded.await
          order.push(id)
          if (id === "second") yield* secondEnded.open
          return id
        }),
      })
      const ids = ["first", "second", "write", "last"]
      const calls = ids.map((id) => ({ name: "step", input: { id } }))
      const { layer, requests } = scripted([{ calls }, "Done."], { tools: [step] })
      yield* Effect.provide(Agent.run("Go."), layer)
      expect(order).toEqual(["second", "first", "write", "last"])
      expect(resultsIn(requests[1]).map(({ text }) => text)).toEqual(ids)
    }),
  )

  it.effect("gives blank and repeated call ids new ones, which their results share", () =>
    Effect.gen(function* () {
      const call = (id: string, text: string) => ({ name: "echo", id, input: { text } })
      const script = [{ calls: [call("", "a"), call("x", "b"), call("x", "c")] }, { calls: [call("x", "d")] }, "Done."]
      const { layer, requests } = scripted(script, { tools: [echo] })
      yield* Effect.provide(Agent.run("Go."), layer)
      const ids = requests[2]!.messages.flatMap((each) =>
        each.role === "assistant" ? each.calls.map(({ id }) => id) : [],
      )
      expect(new Set(ids.filter(Boolean)).size).toBe(4)
      expect(resultsIn(requests[2]).map(({ callId }) => callId)).toEqual(ids)
    }),
  )

  it.effect("runs nothing from a reply that the output limit cut off", () =>
    Effect.gen(function* () {
      const cut = { ...calling("echo", '{"text":"half a fi'), stop: "length" } as const
      const { layer, requests } = scripted([cut, "Done."], { tools: [echo] })
      const { toolCalls } = yield* Effect.provide(Agent.run("Go."), layer)
      expect(toolCalls).toMatchObject([{ success: false, error: expect.stringContaining("smaller pieces") }])
      const [, said] = requests[1]!.messages
      expect(said?.role === "assistant" && JSON.parse(said.calls[0]!.arguments)).toHaveProperty("unreadable_arguments")
    }),
  )

  it.effect.each([
    ["one success", () => say("same")],
    ["one error", () => calling("missing")],
    ["a cycle", (i: number) => say(`step ${i % 2}`)],
    ["failures of any tool", (i: number) => calling(`missing_${i}`)],
  ] as const)("warns and then stops a model that repeats %s", ([, reply]) =>
    Effect.gen(function* () {
      const { layer, requests } = scripted(times(20, reply), { tools: [echo] })
      const answer = yield* Effect.provide(Agent.run("Go."), layer)
      expect(answer).toMatchObject({ stop: "repeating", text: expect.stringContaining("The last result was") })
      expect(requests.at(-1)?.messages.some(({ text }) => text.includes("Change your approach"))).toBe(true)
    }),
  )

  it.effect("lets long, varied work run on", () => {
    const { layer } = scripted([...times(300, (i) => say(`step ${i}`)), "Done."], { tools: [echo] })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ stop }) => expect(stop).toBe("completed"))
  })

  it.effect.each([
    [{ max_steps: 3 }, "step_limit"],
    [{ max_turn_tokens: 250 }, "token_limit"],
  ] as const)("stops at the cap %j, and names it", ([agent, stop]) =>
    Effect.gen(function* () {
      const script = times(9, (i) => ({ ...say(`step ${i}`), usage: { inputTokens: 100 } }))
      const { layer, requests } = scripted(script, { tools: [echo], config: { agent } })
      const answer = yield* Effect.provide(Agent.run("Go."), layer)
      expect(answer).toMatchObject({ stop, text: expect.stringContaining(Object.keys(agent).join()) })
      expect(requests).toHaveLength(3)
    }),
  )

  it.effect("asks again after an empty reply, a limited number of times", () =>
    Effect.gen(function* () {
      expect((yield* Effect.provide(Agent.run("Go."), scripted(["", "Done."]).layer)).text).toBe("Done.")
      expect((yield* Effect.provide(Agent.run("Go."), scripted(["", "", ""]).layer)).stop).toBe("empty")
    }),
  )
})

describe("the prompt", () => {
  it.effect("keeps its prefix byte for byte across turns and days", () => {
    const { layer, requests } = scripted([say("a"), "One.", "Two."], { tools: [echo] })
    return Effect.gen(function* () {
      yield* Agent.run("First.", { session: "s" })
      yield* TestClock.adjust("25 hours")
      yield* Agent.run("Second.", { session: "s" })
      const [, before, after] = requests
      expect({ ...after, tokens: before?.tokens, messages: after!.messages.slice(0, before!.messages.length) }).toEqual(
        before,
      )
      expect(after?.messages.at(-1)?.text).toContain("Today is 1970-01-02")
    }).pipe(Effect.provide(layer))
  })

  it.effect("holds each AGENTS.md from the repository's root down to the workspace", () =>
    Effect.gen(function* () {
      const root = folder({ ".git/HEAD": "", "AGENTS.md": "\uFEFFUse tabs.\r\n", "app/AGENTS.md": "Use spaces here." })
      const { layer, requests } = scripted(["Done."], { workspace: join(root, "app") })
      yield* Effect.provide(Agent.run("Go."), layer)
      expect(requests[0]?.system).toMatch(/:\n\nUse tabs\.\n.*Use spaces here\./s)
    }),
  )

  it.effect("leaves out an AGENTS.md that links to a file elsewhere", () =>
    Effect.gen(function* () {
      const workspace = folder()
      symlinkSync(join(folder({ diary: "Private words." }), "diary"), join(workspace, "AGENTS.md"))
      const { layer, requests } = scripted(["Done."], { workspace })
      yield* Effect.provide(Agent.run("Go."), layer)
      expect(requests[0]?.system).not.toContain("Private words")
    }),
  )
})
