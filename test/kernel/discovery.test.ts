import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as Schema from "effect/Schema"
import { Agent, builtins, Chela, Tool } from "../../src/index.ts"
import { calling, echo, scripted } from "../support/agent.ts"
import { awkward, seeded } from "../support/properties.ts"

const named = (name: string, description = "Does nothing.") =>
  Tool.make({ name, description, input: Schema.Struct({}), needs: [], readOnly: true, run: () => Effect.succeed(name) })

describe("a loaded tool", () => {
  const tools = [builtins.tool_search, ...["a", "b", "c"].map((name) => Tool.deferred(named(name)))]
  const loading = (name: string) => calling("tool_search", { query: `select:${name}` })

  /** The loaded tools at the end of each turn. */
  const afterEach = (turns: ReadonlyArray<ReadonlyArray<ReturnType<typeof calling>>>, config: object) => {
    const { layer, requests } = scripted(
      turns.flatMap((steps) => [...steps, "Done."]),
      { tools, config: { tools: config } },
    )
    const shown = () =>
      requests
        .at(-1)!
        .tools.slice(1)
        .map(({ name }) => name)
        .join("")
    return Effect.forEach(turns, () => Effect.map(Agent.run("Go.", { session: "s" }), shown)).pipe(
      Effect.provide(layer),
    )
  }

  it.effect("stays for its lease, which each use renews", () =>
    Effect.gen(function* () {
      const turns = [[loading("a,b")], [calling("b", {})], [], [], []]
      expect(yield* afterEach(turns, { lease_turns: 2 })).toEqual(["ab", "ab", "ab", "b", ""])
    }),
  )

  it.effect("gives way at the cap when it has gone longest without use", () =>
    Effect.gen(function* () {
      const turns = [[loading("a,b")], [calling("a", {}), loading("c")]]
      expect(yield* afterEach(turns, { max_loaded: 2 })).toEqual(["ab", "ac"])
    }),
  )
})

it.effect("a search finds a tool by other words, and treats a denied one as missing", () => {
  const tools = [
    builtins.tool_search,
    ...[named("purge_cache"), named("fill_cache"), named("secret")].map(Tool.deferred),
  ]
  const config = { audiences: { personal: { tools: { secret: "deny" } } } }
  return Effect.gen(function* () {
    const search = (query: string) => Agent.callTool("tool_search", { query, max_results: 1 })
    expect((yield* search("wipe the caches")).data).toEqual({ tools: ["purge_cache"] })
    expect((yield* search("select:secret")).error).toBe('There is no tool named "secret".')
  }).pipe(Effect.provide(Chela.layer({ tools, config })))
})

it.effect("a replacement answers under the built-in's name, and is missing rather than passed over", () =>
  Effect.gen(function* () {
    const under = (by: string) =>
      Effect.provide(
        Effect.all([Agent.callTool("file_list", {}), Agent.tools()]),
        Chela.layer({
          tools: [builtins.file_list, named("lister")],
          config: { tools: { replace: { file_list: by } } },
        }),
      )
    const [result, listings] = yield* under("lister")
    expect(result).toMatchObject({ output: "lister", receipt: { tool: "file_list" } })
    expect(listings.map(({ status }) => status)).toEqual(["enabled", "installed"])
    expect((yield* under("gone"))[0].error).toContain("missing")
  }),
)

describe("execute_pipeline", () => {
  const risky = Tool.make({
    ...named("risky").spec,
    input: Schema.Struct({}),
    needs: [],
    destructive: true,
    run: () => Effect.succeed("ran"),
  })
  const layer = Chela.layer({
    tools: [builtins.execute_pipeline, echo, risky],
    config: { pipeline: { enabled: true }, tools: { inline_chars: 500 } },
  })
  const run = (steps: ReadonlyArray<object>, more = {}) =>
    Effect.provide(Agent.callTool("execute_pipeline", { steps, ...more }), layer)
  const echoing = (text: string) => ({ tool: "echo", args: { text } })

  it.effect("passes a result on as text, and whole", () =>
    Effect.gen(function* () {
      const text = '"}, $& {{step[0].result'
      const { output } = yield* run([echoing(text), echoing("<{{step[0].result}}}}>")], { result: "last" })
      expect(output).toBe(`<${text}}}>`)
      const long = yield* run([echoing("x".repeat(5000)), echoing("{{ step[0].result }}")], { result: "last" })
      expect(long.output).toContain("of 5000 characters")
    }),
  )

  it.effect("joins any two results as they are, even into what reads as a reference", () => {
    const texts = fc.sample(fc.tuple(awkward, awkward), seeded(50))
    return Effect.forEach(texts, ([a, b]) => {
      const [head, tail] = [`<${a}{{step[0]`, `.result}}${b}>`]
      const steps = [echoing(head), echoing(tail), echoing("{{step[0].result}}{{ step[1].result }}")]
      return Effect.map(run(steps, { result: "last" }), ({ output }) => expect(output).toBe(head + tail))
    })
  })

  it.effect("judges each step, and keeps earlier results when one fails", () =>
    Effect.gen(function* () {
      const result = yield* run([echoing("kept"), { tool: "risky" }, echoing("never")])
      expect(result.error).toContain("Step 1 failed, and 1 later")
      expect(result.output).toMatch(/kept[^]*needs approval/)
      expect((yield* run([echoing("a"), echoing("b")], { parallel: true })).output).toBe("[0] echo\na\n\n[1] echo\nb")
    }),
  )

  it.effect.each([
    [{ tool: "execute_pipeline", args: {} }],
    [{ tool: "none", args: {} }],
    [echoing("{{step[1].result}}")],
    [echoing("{{ step[1].result }}")],
    [echoing("{{steps[0].output}}")],
  ])("runs nothing when a step cannot run: %j", ([step]) =>
    Effect.map(run([echoing("a"), step!]), ({ error }) => expect(error).toContain("Nothing ran")),
  )
})
