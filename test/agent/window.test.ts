import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Agent, type AgentEvent, builtins, Journal, ModelError, type ModelRequest, Tool } from "../../src/index.ts"
import type { ScriptStep } from "../../src/testing.ts"
import { calling, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const small = { contextWindow: 8192 }
const task = "Count the pages, and never touch page 7."
const page = Tool.make({
  name: "page",
  description: "Read a page.",
  input: Schema.Struct({ n: Schema.Number, chars: Schema.optional(Schema.Number) }),
  needs: [],
  readOnly: true,
  run: ({ n, chars = 1500 }) => Effect.succeed(`page ${n} `.padEnd(chars, "x")),
})

const isSummary = ({ tools }: ModelRequest) => tools.length === 0
const tokensIn = ({ system, messages, tools }: ModelRequest) =>
  (system.length +
    JSON.stringify(tools.map(({ parameters, description }) => [parameters, description])).length +
    messages.map(({ text }) => text).join("").length) /
  4

/** Reads two pages a step, for many more steps than fit, and gives this whenever it is asked for a summary. */
const reader = (summary: Exclude<ScriptStep, Function>, steps = 30): ReadonlyArray<ScriptStep> => {
  let n = 0
  const next = () => ({ name: "page", input: { n: ++n } })
  return Array(100).fill((request: ModelRequest) => {
    if (isSummary(request)) return summary
    return n < steps * 2 ? { calls: [next(), next()] } : "Done."
  })
}

const expectValid = (request: ModelRequest) => {
  const calls = request.messages.flatMap((message) => (message.role === "assistant" ? message.calls : []))
  expect(resultsIn(request).map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id))
  expect(request.messages[0]).toMatchObject({ role: "user", text: expect.stringContaining(task) })
  expect(tokensIn(request)).toBeLessThan(small.contextWindow)
}

describe("a history that outgrows the window", () => {
  it.effect("is summarised with calls and results in pairs, and resumes from the snapshot", () =>
    Effect.gen(function* () {
      const options = { home: folder(), tools: [page] }
      const first = scripted(reader("Notes so far."), options, small)
      const later = scripted(["Again."], options, small)
      expect((yield* Effect.provide(Agent.run(task, { session: "s" }), first.layer)).toolCalls).toHaveLength(60)
      const steps = first.requests.filter((request) => !isSummary(request))
      steps.forEach(expectValid)
      expect(first.requests.filter(isSummary).at(-1)?.messages[0]?.text).toContain("Notes so far.")

      const resume = Effect.andThen(
        Agent.run("More.", { session: "s" }),
        Effect.flatMap(Journal, (journal) => journal.events("s")),
      )
      const events = yield* Effect.provide(resume, later.layer)
      expect(later.requests[0]?.messages.slice(0, -2)).toEqual(steps.at(-1)?.messages)
      expect(events.filter(({ type }) => type === "result")).toHaveLength(60)
    }),
  )

  it.live.each([
    ["fails", new ModelError({ reason: "unavailable", message: "Down." })],
    ["frees nothing", "long ".repeat(10_000)],
    ["times out", Effect.never],
  ] as const)("is trimmed when the summary %s, and the user is told", ([, summary]) => {
    const { layer, requests } = scripted(
      reader(summary, 10),
      { tools: [page], config: { sessions: { summary_secs: 1 } } },
      small,
    )
    const events: Array<AgentEvent> = []
    return Effect.map(
      Effect.provide(Agent.run(task, { onEvent: (event) => events.push(event) }), layer),
      ({ text }) => {
        expect(text).toBe("Done.")
        requests.filter((request) => !isSummary(request)).forEach(expectValid)
        expect(events).toContainEqual({ type: "notice", text: expect.stringContaining("Trimmed") })
      },
    )
  })

  it.effect("is shortened when the provider refuses it, though no window is known", () => {
    const overflow = new ModelError({ reason: "context_overflow", message: "Too long." })
    const pages = [1, 2, 3, 4, 5, 6].map((n) => calling("page", { n }))
    const { layer, requests } = scripted([...pages, overflow, "Notes.", "Done."], { tools: [page] })
    return Effect.map(Effect.provide(Agent.run(task), layer), ({ text }) => {
      expect([text, resultsIn(requests[8]).length]).toEqual(["Done.", 1])
      requests.slice(8).forEach(expectValid)
    })
  })

  it.effect("goes by the provider's count when text takes more tokens than estimated", () => {
    const dense = (n: number) => ({ ...calling("page", { n }), usage: { inputTokens: n * 1600 } })
    const { layer, requests } = scripted(
      [dense(1), dense(2), dense(3), dense(4), "Notes.", "Done."],
      { tools: [page] },
      small,
    )
    return Effect.map(Effect.provide(Agent.run(task), layer), () => expect(requests.findIndex(isSummary)).toBe(4))
  })

  it.effect("does not count thinking that filled the window as history", () => {
    const { layer } = scripted(
      [{ text: "Hm", stop: "length", usage: { inputTokens: 200, outputTokens: 8000 } }, "Fine."],
      {},
      small,
    )
    const turns = Effect.andThen(Agent.run("Think.", { session: "s" }), Agent.run("Go on.", { session: "s" }))
    return Effect.map(Effect.provide(turns, layer), ({ text }) => expect(text).toBe("Fine."))
  })

  it.effect("refuses a message that cannot fit, and goes on afterwards", () => {
    const { layer, requests } = scripted(["Notes.", "Fine."], {}, small)
    return Effect.gen(function* () {
      const error = yield* Effect.flip(Agent.run("word ".repeat(20_000), { session: "s" }))
      expect([error.message, requests.length]).toEqual([expect.stringContaining("8192"), 0])
      expect((yield* Agent.run("Hello.", { session: "s" })).text).toBe("Fine.")
    }).pipe(Effect.provide(layer))
  })
})

describe("in a window of 8K tokens", () => {
  it.effect("long results spill, the sooner the more there are", () => {
    const long = (n: number) => ({ name: "page", input: { n, chars: 20_000 } })
    const script = [{ calls: [long(1)] }, { calls: [2, 3, 4, 5].map(long) }, "Done."]
    const { layer, requests } = scripted(script, { tools: [page, builtins.tool_output_read] }, small)
    return Effect.map(Effect.provide(Agent.run(task), layer), () => {
      const sizes = resultsIn(requests[2]).map(({ text }) => Math.round(text.length / 1000))
      expect(sizes).toEqual([4, 2, 2, 2, 2])
    })
  })

  it.effect("the tool that was loaded first makes room for the next", () => {
    const bulky = (name: string) =>
      Tool.deferred(
        Tool.make({
          name,
          description: "word ".repeat(1200),
          input: Schema.Struct({}),
          needs: [],
          run: () => Effect.succeed(""),
        }),
      )
    const load = (name: string) => calling("tool_search", { query: `select:${name}` })
    const tools = [builtins.tool_search, bulky("a"), bulky("b"), bulky("c")]
    const { layer, requests } = scripted(
      [load("a"), load("b"), load("c"), load("a"), "Done."].map(
        (step) => (request: ModelRequest) => (isSummary(request) ? "Notes." : step),
      ),
      { tools },
      { contextWindow: 9000 },
    )
    return Effect.map(Effect.provide(Agent.run(task), layer), () => {
      const offered = requests.map((request) =>
        request.tools
          .slice(1)
          .map(({ name }) => name)
          .toSorted()
          .join(""),
      )
      expect(offered.slice(0, 4)).toEqual(["", "a", "ab", "bc"])
    })
  })
})
