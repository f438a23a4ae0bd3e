import { describe, expect, it } from "@effect/vitest"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { Agent, builtins, Chela, Journal, Redactor, Tool, type ToolResult } from "../../src/index.ts"
import { mockApprovals, runTool } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"

const about = { name: "example", description: "An example.", input: Schema.Struct({}), needs: [] } as const

describe("the call pipeline", () => {
  it.effect.each([
    [{}, "text: is missing"],
    [{ text: 5 }, "text: Expected string"],
    [{ text: "a", approved: true }, "approved: is unexpected"],
  ] as const)("names what is wrong with the input %j", ([input, problem]) =>
    Effect.map(runTool(echo, input), (result) => {
      expect(result.error).toContain(problem)
      expect(result.receipt.outcome).toBe("invalid")
    }),
  )

  it.effect("takes null for a parameter that was left out", () => {
    const input = Schema.Struct({ limit: Schema.optional(Schema.Number) })
    const tool = Tool.make({ ...about, input, run: ({ limit = 7 }) => Effect.succeed(String(limit)) })
    return Effect.map(runTool(tool, { limit: null }), (result) => expect(result.output).toBe("7"))
  })

  it.effect.each([
    ["failure", () => Tool.fail("broke")],
    ["defect", () => Effect.die(new Error("broke"))],
    ["rejected promise", () => Effect.tryPromise(() => Promise.reject(new Error("broke")))],
    ["throw", () => JSON.parse("broke")],
  ] as const)("turns a %s into a failed result with a receipt", ([, run]) =>
    Effect.map(runTool(Tool.make({ ...about, run: (): Effect.Effect<string, unknown> => run() }), {}), (result) => {
      expect(result).toMatchObject({ success: false, receipt: { outcome: "failed" } })
      expect(result.error).toContain("broke")
    }),
  )

  it.live("ends a call at its deadline, and releases what it held", () =>
    Effect.gen(function* () {
      let released = false
      const hold = Effect.addFinalizer(() => Effect.sync(() => (released = true)))
      const tool = Tool.make({ ...about, timeoutMs: 20, run: () => Effect.andThen(hold, Effect.never) })
      expect((yield* runTool(tool, {})).error).toMatch(/Timed out.*part of its effect/)
      expect(released).toBe(true)
    }),
  )

  it.effect("reports a clean-up that fails", () => {
    const run = () =>
      Effect.as(
        Effect.addFinalizer(() => Effect.dieMessage("stuck")),
        "done",
      )
    return Effect.map(runTool(Tool.make({ ...about, run }), {}), (result) =>
      expect(result).toMatchObject({ success: false, error: expect.stringContaining("stuck") }),
    )
  })

  it.effect("hides from a tool's clean-up what it did not declare", () =>
    Effect.gen(function* () {
      const seen: Array<string> = []
      const look = Effect.map(
        Effect.all([Effect.serviceOption(Redactor), Effect.option(Config.string("PATH"))]),
        (all) => seen.push(...all.map(({ _tag }) => _tag)),
      )
      const run = () =>
        Effect.as(
          Effect.flatMap(Effect.scope, (scope) => Scope.addFinalizer(scope, Effect.orDie(look))),
          "",
        )
      const redactor = Redactor.of({ hide: () => {}, redact: (text) => text })
      yield* Effect.provideService(runTool(Tool.make({ ...about, run }), {}), Redactor, redactor)
      expect(seen).toEqual(["None", "None"])
    }),
  )

  it.effect("stops a tool when its caller is interrupted, and then releases what it held", () =>
    Effect.gen(function* () {
      const order: Array<string> = []
      const running = yield* Effect.makeLatch()
      const run = Effect.fnUntraced(function* () {
        yield* Effect.addFinalizer(() => Effect.sync(() => order.push("released")))
        const work = Effect.andThen(running.open, Effect.never)
        return yield* Effect.onInterrupt(work, () => Effect.sync(() => order.push("stopped")))
      })
      const call = yield* Effect.fork(runTool(Tool.make({ ...about, run }), {}))
      yield* running.await
      yield* Fiber.interrupt(call)
      expect(order).toEqual(["stopped", "released"])
    }),
  )

  it.effect("runs a destructive call only when someone approves, and records who", () =>
    Effect.gen(function* () {
      let runs = 0
      const tool = Tool.make({ ...about, destructive: true, run: () => Effect.sync(() => String(++runs)) })
      const answered = (...answers: Array<"once" | "deny">) =>
        Effect.provide(runTool(tool, {}), mockApprovals(answers).layer)
      expect((yield* runTool(tool, {})).error).toMatch(/nobody is there.*Missing grant: .*example/s)
      expect((yield* answered("deny")).receipt).toMatchObject({ outcome: "denied", authority: "denied by tester" })
      expect(runs).toBe(0)
      expect((yield* answered("once")).receipt.authority).toBe("approved by tester (once)")
      expect((yield* runTool(tool, {}, { approvals: "yes" })).output).toBe("2")
    }),
  )

  it.effect("has the intent on record before a side effect runs", () =>
    Effect.gen(function* () {
      const look = Effect.flatMap(Journal, (journal) => journal.events("s"))
      const tool = Tool.make({ ...about, needs: [Journal], run: () => Effect.map(look, (seen) => seen.at(-1)!.type) })
      const { layer, requests } = scripted([calling("example"), "Done."], { tools: [tool] })
      yield* Effect.provide(Agent.run("Go.", { session: "s" }), layer)
      expect(resultsIn(requests[1])[0]?.text).toBe("intent")
    }),
  )

  it.effect("masks a secret in the output, the data and the receipt", () =>
    Effect.gen(function* () {
      ;(yield* Redactor).hide("hunter2hunter2")
      const result = yield* Agent.callTool("example", { text: "key hunter2hunter2" })
      expect(result).toMatchObject({ output: "key [REDACTED]", data: { nested: ["key [REDACTED]"] } })
      expect(JSON.stringify(result)).not.toContain("hunter2")
    }).pipe(
      Effect.provide(
        Chela.runtime({
          tools: [
            Tool.make({
              ...about,
              input: echo.input,
              run: ({ text }) => Effect.succeed({ output: text, data: { nested: [text] } }),
            }),
          ],
        }),
      ),
    ),
  )

  it.effect("spills long output, which pages back whole, and only to its owner", () =>
    Effect.gen(function* () {
      const text = Array.from({ length: 900 }, (_, i) => `${i}🦀`).join("")
      const { output, receipt } = yield* Agent.callTool("echo", { text })
      expect(output).toMatch(/^0🦀.*left out.*tool_output_read.*899🦀$/s)
      const pages: Array<string> = []
      for (let start: number | undefined = 0; start !== undefined;) {
        const page: ToolResult = yield* Agent.callTool("tool_output_read", { call_id: receipt.callId, start })
        pages.push(page.output.replace(/\n\[Characters.*$/, ""))
        start = Schema.decodeUnknownSync(Schema.Struct({ next: Schema.UndefinedOr(Schema.Number) }))(page.data).next
      }
      expect(pages.join("")).toBe(text)
      expect(pages.every((page) => page.isWellFormed())).toBe(true)
      const foreign = yield* Agent.callTool("tool_output_read", { call_id: receipt.callId }, { owner: "other" })
      expect(foreign.success).toBe(false)
    }).pipe(
      Effect.provide(
        Chela.layer({ tools: [echo, builtins.tool_output_read], config: { tools: { inline_chars: 1001 } } }),
      ),
    ),
  )

  it.effect("refuses two tools of one name", () =>
    Effect.gen(function* () {
      const building = yield* Effect.fork(Effect.scoped(Layer.build(Chela.layer({ tools: [echo, echo] }))))
      expect((yield* Effect.flip(Fiber.join(building)))._tag).toBe("DuplicateTool")
    }),
  )
})
