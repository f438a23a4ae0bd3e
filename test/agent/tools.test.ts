import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Agent, type AgentEvent, builtins, Chela, deleteSession, Journal, resetSession } from "../../src/index.ts"
import { mockPlan, mockSessionModel, runTool } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { modelServer } from "../support/modelServer.ts"

const { sessions_current, sessions_list, sessions_history, sessions_send, TodoWrite, llm_task, model_switch } = builtins

describe("the sessions tools", () => {
  const tools = [sessions_current, sessions_list, sessions_history, sessions_send]
  const config = { audiences: { team: { allowed_tools: tools.map(({ spec }) => spec.name) } } }

  it.effect("show an owner only their own conversations, of their audience or below", () =>
    Effect.gen(function* () {
      yield* Agent.run("Private.", { session: "mine" })
      yield* Agent.run("Shared.", { session: "team", audience: "team" })
      yield* Agent.run("Not yours.", { session: "theirs", owner: "other" })
      const listed = (as = {}) =>
        Effect.map(
          Agent.callTool("sessions_list", {}, as),
          ({ output, error }) => error ?? output.match(/^\w+/gm)?.toSorted(),
        )
      expect([yield* listed(), yield* listed({ audience: "team" })]).toEqual([["mine", "team"], ["team"]])
      const history = (session_id: string, as = {}) =>
        Effect.map(Agent.callTool("sessions_history", { session_id }, as), ({ output, error }) => error ?? output)
      expect(yield* history("mine")).toBe("user: Private.\nagent: One.")
      expect(yield* history("theirs")).toContain("no conversation")
      expect(yield* history("mine", { audience: "team" })).toContain("no conversation")
      for (const session_id of ["theirs", "team"]) {
        expect((yield* Agent.callTool("sessions_send", { session_id, message: "Psst." })).success).toBe(false)
      }
    }).pipe(Effect.provide(scripted(["One.", "Two.", "Three."], { tools, config }).layer)),
  )

  it.effect("keep what was said in a private plane within that plane", () =>
    Effect.gen(function* () {
      yield* Agent.run("Open.", { session: "open" })
      yield* Agent.run("Private.", { session: "private", plane: "diary" })
      const inPlane = { plane: "diary" }
      const read = (as = {}) => Agent.callTool("sessions_history", { session_id: "private" }, as)
      expect([(yield* read()).success, (yield* read(inPlane)).success]).toEqual([false, true])
      expect((yield* Agent.callTool("sessions_list", {})).output).toMatch(/^open\t[^\n]*$/)
      const sent = yield* Agent.callTool("sessions_send", { session_id: "open", message: "Psst." }, inPlane)
      expect(sent.error).toContain("wider")
    }).pipe(Effect.provide(scripted(["One.", "Two."], { tools }).layer)),
  )

  it.effect("leave a message that starts no turn, and describe the current conversation", () => {
    const { layer, requests } = scripted(
      [{ text: "One.", usage: { inputTokens: 7 } }, calling("sessions_current"), "Two."],
      { tools },
    )
    return Effect.gen(function* () {
      yield* Agent.run("First.", { session: "s" })
      yield* Agent.callTool("sessions_send", { session_id: "s", message: "Psst." })
      yield* Agent.run("Second.", { session: "s" })
      expect(requests[1]?.messages[2]?.text).toMatch(/not from the user.*Psst/s)
      expect(JSON.parse(resultsIn(requests[2])[0]?.text ?? "")).toMatchObject({
        id: "s",
        inputTokens: 7,
        costUsd: "unknown",
      })
    }).pipe(Effect.provide(layer))
  })

  it.effect.each([resetSession, deleteSession])(
    "find nothing after the operator clears a session (%#), whose receipts go on",
    (clear) => {
      const echoing = calling("echo", { text: "a" })
      const { layer, requests } = scripted([echoing, "One.", echoing, "Two."], { tools: [...tools, echo] })
      return Effect.gen(function* () {
        yield* Agent.run("First.", { session: "s" })
        yield* clear("s")
        yield* Agent.run("Second.", { session: "s" })
        expect(requests[2]?.messages.map(({ text }) => text)).toEqual(["Second."])
        expect((yield* Agent.callTool("sessions_history", { session_id: "s" })).output).toBe(
          "user: Second.\nagent: Two.",
        )
        const [first, second] = yield* (yield* Journal).receipts("s")
        expect(second).toMatchObject({ index: 2, previous: first?.hash })
      }).pipe(Effect.provide(layer))
    },
  )
})

describe("TodoWrite", () => {
  const todos = [{ content: "Read", status: "in_progress" }]

  it.effect("emits a plan event", () => {
    const events: Array<AgentEvent> = []
    const { layer } = scripted([calling("TodoWrite", { todos }), "Done."], { tools: [TodoWrite] })
    const turn = Agent.run("Go.", { onEvent: (event) => events.push(event) })
    return Effect.map(Effect.provide(turn, layer), () => expect(events).toContainEqual({ type: "plan", items: todos }))
  })

  it.effect("sets no plan from a list with an unknown status", () => {
    const plan = mockPlan()
    const call = runTool(TodoWrite, { todos: [{ content: "Read", status: "done" }] })
    return Effect.map(Effect.provide(call, plan.layer), ({ success }) =>
      expect([success, plan.plans]).toEqual([false, []]),
    )
  })
})

describe("llm_task", () => {
  const item = { type: "object", properties: { code: { type: "string", pattern: "^(a+)+$" } }, required: ["code"] }
  const schema = { type: "array", items: { $ref: "#/$defs/item" }, $defs: { item } }
  const task = (reply: string, given: object = schema) =>
    Effect.provide(runTool(llm_task, { prompt: "List.", schema: given }), mockSessionModel(() => reply).layer)

  it.effect("gives the value of a fenced reply", () =>
    Effect.map(task('```json\n[{"code":"aa"}]\n```'), ({ data }) => expect(data).toEqual([{ code: "aa" }])),
  )

  it.effect.each([
    ["[{}]", "/0 must have required property 'code'"],
    [`[{"code":"${"a".repeat(200)}!"}]`, "/0/code must match pattern"],
    ["Sure!", "not JSON"],
  ] as const)("checks the whole schema (%#)", ([reply, error]) =>
    Effect.map(task(reply), (result) => expect(result.error).toContain(error)),
  )

  it.effect("refuses a schema that is none", () =>
    Effect.map(task("1", { type: "whole" }), ({ error }) => expect(error).toContain("no valid JSON Schema")),
  )
})

it.each([
  ["yes", ["scripted", "other", "other", "third"]],
  ["unattended", ["scripted", "scripted", "scripted", "third"]],
] as const)("model_switch, with approvals %s, leads to %j", async (approvals, asked) => {
  const set = calling("model_switch", { action: "set", model_provider: "openai-compatible", model: "other" })
  const model = await modelServer([set, "One.", "Two.", "Three."])
  const options = { ...model.choice(), session: "s", approvals }
  const turns = Effect.forEach([options, options, { ...options, model: "openai-compatible/third" }], (each) =>
    Agent.run("Go.", each),
  )
  await Effect.runPromise(Effect.provide(turns, Chela.layer({ tools: [model_switch] })))
  expect(model.requests.map(({ body }) => body.model)).toEqual(asked)
})

describe("a turn with a schema", () => {
  const schema = { type: "object", properties: { total: { type: "integer" } }, required: ["total"] }
  const giving = (input: unknown) => calling("structured_output", input)

  it.effect("asks again after prose or a wrong value, and ends on one that fits", () => {
    const { layer, requests } = scripted(["It is 4.", giving({ total: "4" }), giving({ total: 4 }), "Plain."])
    return Effect.gen(function* () {
      expect(yield* Agent.run("Add.", { schema, session: "s" })).toMatchObject({
        stop: "completed",
        output: { total: 4 },
        text: '{"total":4}',
      })
      expect(resultsIn(requests[2])[0]?.text).toContain("/total must be integer")
      yield* Agent.run("Thanks.", { session: "s" })
      expect(requests.map(({ tools }) => tools.length)).toEqual([1, 1, 1, 0])
    }).pipe(Effect.provide(layer))
  })

  it.effect("takes a value that is no object, from any audience", () => {
    const turn = Agent.run("List.", { schema: { type: "array", items: { type: "number" } }, audience: "public" })
    return Effect.map(Effect.provide(turn, scripted([giving({ value: [1, 2] })]).layer), ({ output }) =>
      expect(output).toEqual([1, 2]),
    )
  })

  it.effect("stops after two reminders", () =>
    Effect.map(Effect.provide(Agent.run("Add.", { schema }), scripted(["4", "4", "4"]).layer), ({ stop, output }) =>
      expect([stop, output]).toEqual(["unstructured", undefined]),
    ),
  )
})
