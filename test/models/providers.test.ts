import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { Agent, type AgentEvent, Chela, type RunOptions, Secrets, Tool } from "../../src/index.ts"
import { calling, echo } from "../support/agent.ts"
import { folder } from "../support/folders.ts"
import { formats, modelServer } from "../support/modelServer.ts"
import { serve } from "../support/server.ts"

/** One turn in a runtime of its own, on the real providers. */
const run = async (options: RunOptions, settings: Chela.Options<Tool.Needing<never>> = {}) => {
  const events: Array<AgentEvent> = []
  const turn = Agent.run("Go.", { ...options, onEvent: (event) => events.push(event) })
  const layer = Chela.layer({ tools: [echo], ...settings })
  const outcome = await Effect.runPromise(Effect.merge(Effect.provide(turn, layer)))
  const said = (type: "retry" | "notice") => events.flatMap((event) => (event.type === type ? event.text : []))
  return { outcome, retries: said("retry"), notices: said("notice") }
}

const withModels = (models: object) => ({ config: { models } })
const chunk = (delta: object, finish_reason: string | null = null) => ({ choices: [{ delta, finish_reason }] })
const pieces = (...calls: ReadonlyArray<object>) => ({
  events: [...calls.map((call) => chunk({ tool_calls: [call] })), chunk({}, "tool_calls")],
})
const echoing = (text: string) => calling("echo", { text })
const withSchema = (name: string, parameters: Readonly<Record<string, unknown>>): Tool.Needing<never> => {
  const tool = Tool.make({
    name,
    description: "A tool.",
    input: Schema.Struct({}),
    needs: [],
    run: () => Effect.succeed(""),
  })
  const spec = { ...tool.spec, parameters }
  return { spec, bind: (services) => ({ ...tool.bind(services), spec }) }
}

describe.each(formats)("over %s", (format) => {
  it("returns reasoning unchanged to its model, also after a restart, and to no other", async () => {
    const model = await modelServer([{ thinking: "a private plan", ...echoing("a") }, "One.", "Two.", "Three."])
    const [options, settings] = [{ ...model.choice(format), session: "s" }, { home: folder() }]
    await run(options, settings)
    await run(options, settings)
    await run({ ...options, model: `${options.model}-other` }, settings)
    const sent = model.requests.map(({ body }) => JSON.stringify(body).includes("a private plan"))
    expect(sent).toEqual([false, true, true, false])
  })

  it("maps an id that the provider would refuse, on the call and its result alike", async () => {
    const model = await modelServer([
      { calls: [{ name: "echo", input: { text: "a" }, id: "a.b/".repeat(30) }] },
      "Done.",
    ])
    expect((await run(model.choice(format))).outcome).toMatchObject({ text: "Done." })
    expect(model.requests[1]?.results).toEqual(["a"])
  })

  it("runs nothing from a call that the output limit cut off", async () => {
    const model = await modelServer([{ ...calling("echo", '{"text":"ha'), stop: "length" }, "Done."])
    await run(model.choice(format))
    expect(model.requests[1]?.results).toEqual([expect.stringContaining("smaller pieces")])
  })

  it("waits as long as a busy provider asks, and resumes the same turn", async () => {
    const busy = { status: 429, error: "Slow down", headers: { "retry-after": "0" } }
    const model = await modelServer([echoing("a"), busy, "Done."])
    const { outcome, retries } = await run(model.choice(format))
    expect(outcome).toMatchObject({ text: "Done.", toolCalls: [{ name: "echo" }] })
    expect(retries).toEqual([expect.stringContaining("again in 0 s")])
  })

  it("counts cached tokens within the input, and prices them apart", async () => {
    const model = await modelServer([
      { text: "Done.", usage: { input: 3_000_000, output: 1_000_000, cached: 2_000_000 } },
    ])
    const choice = model.choice(format)
    const settings = { [choice.model]: { price: { input: 2, output: 10, cache_read: 0.5 } } }
    const { outcome } = await run(choice, withModels({ settings }))
    expect(outcome).toMatchObject({ costUsd: 13, usage: { inputTokens: 3_000_000, cacheReadTokens: 2_000_000 } })
  })

  it("only ever appends to what it sent before", async () => {
    const model = await modelServer([echoing("a"), echoing("b"), "Done."])
    await run(model.choice(format))
    const [, second, third] = model.requests.map(({ body: { messages, input, ...rest } }) => ({
      rest,
      history: messages ?? input,
    }))
    expect(third?.rest).toEqual(second?.rest)
    expect(third?.history.slice(0, second?.history.length)).toEqual(second?.history)
  })

  it("sends a note in mid-conversation as the user's, never as a second system message", async () => {
    const model = await modelServer(["", "Done."])
    expect((await run(model.choice(format))).outcome).toMatchObject({ text: "Done." })
    expect(model.requests[1]?.prompts).toEqual([expect.stringMatching(/^Go\..*Notice/s)])
    expect(model.requests[1]?.system).toBe(model.requests[0]?.system)
  })
})

describe("streamed calls", () => {
  const named = (text: string) => ({ function: { name: "echo", arguments: JSON.stringify({ text }) } })
  it.each([
    [
      "have no index",
      [
        { id: "a", ...named("1") },
        { id: "b", ...named("2") },
      ],
    ],
    [
      "both claim index 0",
      [
        { index: 0, id: "a", ...named("1") },
        { index: 0, id: "b", ...named("2") },
      ],
    ],
    ["have neither id nor index", [named("1"), named("2")]],
    [
      "interleave, and are named last",
      [
        { index: 0, function: { arguments: '{"text":' } },
        { index: 1, function: { arguments: '{"text":"2"}' } },
        { index: 0, id: "a", function: { name: "echo", arguments: '"1"}' } },
        { index: 1, id: "b", function: { name: "echo" } },
      ],
    ],
  ])("stay intact when they %s", async (_, calls) => {
    const model = await modelServer([pieces(...calls), "Done."])
    await run(model.choice())
    expect(model.requests[1]?.results).toEqual(["1", "2"])
  })

  it("get nine-character ids for a provider that demands them", async () => {
    const model = await modelServer([
      echoing("a"),
      { status: 400, error: "Tool call id must have a length of 9." },
      "Done.",
    ])
    expect((await run(model.choice())).outcome).toMatchObject({ text: "Done." })
    expect(model.requests[2]?.body.messages.at(-1).tool_call_id).toMatch(/^[a-zA-Z0-9]{9}$/)
  })

  it("carry Gemini's thought signature back", async () => {
    const extra_content = { google: { thought_signature: "signed" } }
    const model = await modelServer([pieces({ id: "a", ...named("1"), extra_content }), "Done."])
    await run({ ...model.choice(), model: "gemini/scripted" })
    expect(model.requests[1]?.body.messages[2].tool_calls[0].extra_content).toEqual(extra_content)
  })
})

it("returns Claude's thinking in its place among the text and the calls", async () => {
  const thought = (thinking: string) => ({ type: "thinking", thinking, signature: `signed:${thinking}` })
  const use = (id: string) => ({ type: "tool_use", id, name: "echo", input: { text: id } })
  const blocks = [thought("first"), { type: "text", text: "" }, use("a"), thought("second"), use("b")]
  const events = [
    ...blocks.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
    { type: "content_block_delta", index: 1, delta: { text: "Looking." } },
    { type: "message_delta", delta: { stop_reason: "tool_use" } },
  ]
  const model = await modelServer([{ events }, "Done."])
  await run(model.choice("anthropic"))
  expect(model.requests[1]?.body.messages[1].content).toEqual(blocks.with(1, { type: "text", text: "Looking." }))
})

describe("a refusal", () => {
  it("of a signature strips the reasoning and tries once more", async () => {
    const refusal = { status: 400, error: "Invalid `signature` in `thinking` block" }
    const model = await modelServer([{ thinking: "a plan", ...echoing("a") }, refusal, refusal])
    expect((await run(model.choice("anthropic"))).outcome).toMatchObject({ reason: "rejected" })
    expect(model.requests.map(({ body }) => JSON.stringify(body).includes("a plan"))).toEqual([false, true, false])
  })

  it("for lack of quota is not retried, and explains itself", async () => {
    const model = await modelServer([{ status: 429, error: { message: "No more.", code: "insufficient_quota" } }])
    const { outcome } = await run(model.choice())
    expect(outcome).toMatchObject({ reason: "quota", message: expect.stringContaining("used up") })
    expect(model.requests).toHaveLength(1)
  })

  it.each([
    [402, ["main", "spare", "spare"]],
    [400, ["main", "spare", "main"]],
  ])("with status %i fails over, and the next step asks %j", async (status, asked) => {
    const model = await modelServer([{ status, error: "No." }, echoing("a"), "Done."])
    const providers = { own: { base_url: model.baseUrl } }
    const { outcome } = await run({}, withModels({ providers, main: "own/main", fallback: ["own/spare"] }))
    expect(outcome).toMatchObject({ text: "Done." })
    expect(model.requests.map(({ body }) => body.model)).toEqual(asked)
  })

  it("gives a fallback no more than its own window holds", async () => {
    const long = (letter: string) => echoing(letter.repeat(6000))
    const model = await modelServer([long("a"), long("b"), { status: 401, error: "No." }, "Notes.", "Done."])
    const providers = { own: { base_url: model.baseUrl } }
    const settings = { "own/main": { context_window: 100_000 }, "own/spare": { context_window: 4000 } }
    const { outcome } = await run({}, withModels({ providers, settings, main: "own/main", fallback: ["own/spare"] }))
    expect(outcome).toMatchObject({ text: "Done." })
    const sizes = model.requests.flatMap(({ body }) => (body.model === "spare" ? JSON.stringify(body).length : []))
    expect(Math.max(...sizes)).toBeLessThan(4000 * 4)
  })

  it("of one tool's schema hides and names that tool", async () => {
    const model = await modelServer([{ status: 400, error: "Invalid schema for function 'odd'" }, "Done."])
    const tools = [echo, withSchema("odd", { type: "object" }), withSchema("dangling", { $ref: "#/nowhere" })]
    const { retries, notices } = await run(model.choice(), { tools })
    expect(model.requests.map((request) => request.tools)).toEqual([["echo", "odd"], ["echo"]])
    expect([retries[0], notices[0]]).toEqual([expect.stringContaining("tool odd"), expect.stringContaining("dangling")])
  })
})

it("translates a schema for Gemini", async () => {
  const model = await modelServer(["Done."])
  const properties = { a: { $ref: "#/$defs/A" }, b: { type: ["string", "null"] }, c: { type: "array" } }
  const schema = { type: "object", properties, additionalProperties: false, $defs: { A: { type: "number" } } }
  await run({ ...model.choice(), model: "gemini/scripted" }, { tools: [withSchema("odd", schema)] })
  expect(model.requests[0]?.body.tools[0].function.parameters).toEqual({
    type: "object",
    properties: {
      a: { type: "number" },
      b: { type: "string", nullable: true },
      c: { type: "array", items: { type: "string" } },
    },
  })
})

it.each([
  ["never begins", { events: [], hang: true }, { first_token_secs: 0.5 }, "no reply began"],
  ["goes quiet", { events: [chunk({ content: "Half" })], hang: true }, { idle_secs: 0.2 }, "silent"],
  ["closes early", { events: [chunk({ content: "Half" })] }, {}, "before it was complete"],
])("tries again when a stream %s, and drops the fragment", async (_, broken, limits, complaint) => {
  const model = await modelServer((request) => (request === model.requests[0] ? broken : "Whole."))
  const { outcome, retries } = await run(model.choice(), withModels(limits))
  expect(outcome).toMatchObject({ text: "Whole." })
  expect(retries[0]).toContain(complaint)
})

it("says that the prompt cannot fit the window that Ollama really serves", async () => {
  const loaded = { models: [{ name: "small:latest", context_length: 4096 }] }
  const server = await serve((_, response) => response.end(JSON.stringify(loaded)))
  const { outcome } = await run({
    model: "ollama/small",
    baseUrl: `${server.url}/v1`,
    instructions: "word ".repeat(6000),
  })
  expect(outcome).toMatchObject({ reason: "context_overflow", message: expect.stringContaining("4096") })
  expect(server.requests.map(({ url }) => url.pathname)).toEqual(["/api/generate", "/api/ps"])
})

it("sends a vendor's key to no address that is given with the run", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", "the-vendors-key")
  vi.stubEnv("CHELA_API_KEY", "the-gateways-key")
  onTestFinished(() => void vi.unstubAllEnvs())
  const model = await modelServer(["Done."])
  await run(model.choice("anthropic"))
  expect(model.requests[0]?.headers["x-api-key"]).toBe("the-gateways-key")
})

it("uses a stored key, and its replacement from the next turn on", async () => {
  const model = await modelServer(["One.", "Two."])
  const providers = { own: { base_url: model.baseUrl, api_key_env: "OWN_KEY" } }
  const turns = Effect.forEach(["the-first-key", "the-second-key"], (key) =>
    Effect.andThen(
      Effect.flatMap(Secrets, (secrets) => secrets.set("OWN_KEY", Redacted.make(key))),
      Agent.run("Go."),
    ),
  )
  await Effect.runPromise(Effect.provide(turns, Chela.runtime(withModels({ providers, main: "own/main" }))))
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer the-first-key",
    "Bearer the-second-key",
  ])
})
