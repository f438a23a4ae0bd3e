import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { builtins, Chela, isAtGate, SopEngine, type SopRun } from "../../src/index.ts"
import { asCaller, mockSopEngine, runTool, type SopSeed } from "../../src/testing.ts"
import { calling, resultsIn, scripted } from "../support/agent.ts"
import { contract } from "../support/contract.ts"
import { install, procedure } from "./fixtures.ts"

const start = (payload?: string, worker: SopRun["worker"] = "caller") =>
  Effect.flatMap(SopEngine, (engine) => engine.start({ name: "p", payload, worker }))
const refusal = <A, R>(effect: Effect.Effect<A, { message: string }, R>) =>
  Effect.map(Effect.flip(effect), ({ message }) => message)
const trail = ({ history }: SopRun) => history.slice(1).map(({ step, event }) => `${step} ${event}`)
const ada = { person: "cli:ada" }

contract<SopEngine, [SopSeed, object]>(
  "SopEngine",
  {
    live: (seed, sop) => Chela.runtime({ home: install(seed), config: { sop } }),
    mock: (seed) => mockSopEngine(seed).layer,
  },
  (layer) => {
    const test = <E>(
      name: string,
      seed: SopSeed,
      body: (engine: SopEngine["Type"]) => Effect.Effect<void, E, SopEngine>,
      sop = {},
    ) =>
      it.effect(name, () =>
        asCaller(Effect.flatMap(SopEngine, body), { config: { sop } }).pipe(Effect.provide(layer(seed, sop))),
      )

    for (const [settings, gated] of [
      ['execution_mode = "auto"', [3]],
      ["", [1, 3]],
      ['execution_mode = "step_by_step"', [1, 2, 3]],
      ['execution_mode = "priority_based"', [1, 3]],
      ['execution_mode = "priority_based"\npriority = "high"', [1, 2, 3]],
      ["deterministic = true", [3]],
    ] as const) {
      const seed = procedure("1. A\n2. B\n- mode: auto\n3. C\n- requires_confirmation: true", settings)
      test(`gates steps ${gated.join()} with ${JSON.stringify(settings)}`, seed, (engine) =>
        Effect.gen(function* () {
          let run = yield* start()
          while (run.endedAt === undefined) {
            run = yield* isAtGate(run) ? engine.approve(run.id, ada) : engine.advance(run.id, "completed", "ok")
          }
          expect(run.history.filter(({ event }) => event === "gated").map(({ step }) => step)).toEqual(gated)
          expect(run.state).toBe("completed")
        }),
      )
    }

    const typed =
      '1. A\n- output: {"type":"object","required":["n"]}\n- on_failure: retry:1\n- when: $.steps.1.n > 5\n- next: 3'
    test(
      "checks outputs, retries, branches and routes a failure",
      procedure(`${typed}\n2. B\n3. C\n- on_failure: goto:2`),
      (engine) =>
        Effect.gen(function* () {
          const play = Effect.fnUntraced(function* (...outputs: ReadonlyArray<string>) {
            const { id } = yield* start()
            for (const each of outputs) yield* engine.advance(id, each === "!" ? "failed" : "completed", each)
            const run = yield* engine.run(id)
            return [...trail(run), run.state].join(", ")
          })
          expect(yield* play("x", "x")).toBe("1 failed, 1 failed, failed")
          expect(yield* play("x", '{"n":1}', "b", "c")).toBe(
            "1 failed, 1 completed, 2 completed, 3 completed, completed",
          )
          expect(yield* play('{"n":9}', "!", "b", "c")).toBe(
            "1 completed, 3 failed, 2 completed, 3 completed, completed",
          )
        }),
    )

    const loop = procedure('1. A\n- input: {"type":"number"}\n- kind: capability\n- capability: noop\n- next: 1')
    test(
      "ends a loop, and refuses an input of the wrong type or size",
      loop,
      () =>
        Effect.gen(function* () {
          expect((yield* start("1")).error).toBe("Step 1 was already run 3 times.")
          expect((yield* start("text")).error).toContain("cannot take its input")
          expect(yield* refusal(start("é".repeat(4097)))).toContain("8192 bytes")
        }),
      { max_step_visits: 3 },
    )

    test("keeps a gate from the agent, and a run from other callers", procedure("1. A", ""), (engine) =>
      Effect.gen(function* () {
        const run_id = (yield* start()).id
        expect((yield* runTool(builtins.sop_approve, { run_id }, { approvals: "yes" })).error).toContain(
          "Only a person",
        )
        expect((yield* runTool(builtins.sop_advance, { run_id, status: "skipped", output: "" })).error).toContain(
          "approval",
        )
        for (const other of [{ owner: "bob" }, { audience: "team" }, { plane: "x" }] as const) {
          expect(yield* refusal(asCaller(engine.approve(run_id, ada), other))).toContain("no run")
          expect(yield* asCaller(engine.runs(), other)).toEqual([])
        }
        const allowed = yield* runTool(builtins.sop_approve, { run_id }, { config: { sop: { approval_mode: "both" } } })
        expect(allowed.output).toContain("Step 1 of 1")
        expect((yield* runTool(builtins.sop_status, {})).data).toMatchObject({ runs: [{ run_id, state: "running" }] })
        expect((yield* runTool(builtins.sop_list, { filter: "normal" })).output).toContain("- p (normal, supervised")
      }),
    )

    const triggers = `execution_mode = "auto"
      [[triggers]]\ntype = "channel"\nchannel = "slack"\ncondition = "$.n > 1"
      [[triggers]]\ntype = "filesystem"\npath = "in"\nevents = ["created"]`
    test(
      "starts on an event only when a trigger and its condition match",
      procedure("1. A\n- kind: checkpoint", triggers),
      (engine) =>
        Effect.gen(function* () {
          const slack = { type: "channel", channel: "slack", alias: "work", payload: '{"n":2}' } as const
          const file = { type: "filesystem", watched: "in", change: "created" } as const
          const misses = [
            { ...slack, payload: '{"n":1}' },
            { ...slack, channel: "irc" },
            { ...file, change: "deleted" },
          ]
          for (const event of [...misses, { type: "webhook", path: "in" } as const])
            expect(yield* engine.fire(event)).toEqual([])
          expect(yield* engine.fire(slack)).toMatchObject([{ name: "p", outcome: { right: { piped: { n: 2 } } } }])
          expect(yield* engine.fire({ ...file, payload: "x".repeat(9000) })).toMatchObject([
            { outcome: { _tag: "Left" } },
          ])
        }),
    )

    const approval = {
      groups: { g: { members: ["cli:ada", "cli:bob"] } },
      policies: { two: { required_group: "g", quorum: 2 } },
    }
    test(
      "takes a quorum of a group, and again after an edit",
      procedure("1. A\n- kind: checkpoint\n- policy: two\n- edit: body"),
      (engine) =>
        Effect.gen(function* () {
          const { id } = yield* start('{"body":"draft"}')
          expect(yield* refusal(engine.approve(id, {}))).toContain("Only a person")
          expect(yield* refusal(engine.approve(id, { person: "cli:eve" }))).toContain("not in the group")
          yield* engine.approve(id, ada)
          expect(yield* refusal(engine.approve(id, ada))).toContain("already")
          expect((yield* engine.approve(id, { person: "cli:bob", edit: "final" })).state).toBe("paused_checkpoint")
          expect(yield* engine.approve(id, ada)).toMatchObject({ state: "completed", piped: { body: "final" } })
        }),
      { approval, approval_mode: "both" },
    )

    test(
      "admits by max_concurrent and cooldown",
      procedure("1. A", 'execution_mode = "auto"\ncooldown_secs = 60'),
      (engine) =>
        Effect.gen(function* () {
          const { id } = yield* start()
          expect(yield* refusal(start())).toContain(id)
          yield* engine.cancel(id, "cli:ada")
          expect(yield* refusal(engine.advance(id, "completed", ""))).toContain("cancelled")
          expect(yield* refusal(start())).toContain("60 s")
        }),
    )
  },
)

it.live("enforces a step's scope on the step and on its subagent", () => {
  const store = calling("memory_store", { key: "k", content: "v" })
  const { layer, requests } = scripted(
    [store, calling("spawn_subagent", { prompt: "Look" }), calling("memory_recall"), "child done", "FAILED: no tools"],
    {
      home: install(procedure("1. A\n- allow-tools: spawn_subagent")),
      tools: [builtins.memory_store, builtins.memory_recall, builtins.spawn_subagent],
    },
  )
  return Effect.gen(function* () {
    expect(yield* asCaller(start())).toMatchObject({ state: "failed", error: "Step 1 failed. FAILED: no tools" })
    expect(requests.map(({ tools }) => tools.map(({ name }) => name).join())).toEqual([
      "spawn_subagent",
      "spawn_subagent",
      "",
      "",
      "spawn_subagent",
    ])
    for (const request of [requests[1], requests[3]]) expect(resultsIn(request)[0]?.text).toContain("no tool named")
  }).pipe(Effect.provide(layer))
})

it.live("pipes a payload through a model and a check, with no tools", () => {
  const draft = '- capability: llm.generate\n- with: { instruction = "Sum up", output_key = "body", echo = ["n"] }'
  const check = '- capability: json.validate\n- with: {"schema":{"required":["body"]}}'
  const home = install(
    procedure(`1. A\n- kind: capability\n${draft}\n2. B\n- kind: capability\n${check}`, "deterministic = true"),
  )
  const { layer, requests } = scripted(["Short."], { home, tools: [builtins.memory_recall] })
  return Effect.gen(function* () {
    expect((yield* asCaller(start('{"n":7,"x":1}', "engine"))).piped).toEqual({
      valid: true,
      value: { n: 7, body: "Short." },
    })
    expect(requests[0]?.tools).toEqual([])
  }).pipe(Effect.provide(layer))
})
