import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import {
  Agent,
  builtins,
  type Catalog,
  Chela,
  createStructuredOutputTool,
  namzu,
  otherCatalogs,
} from "../../src/index.ts"
import { mockPages, runTool } from "../../src/testing.ts"
import * as Layer from "effect/Layer"
import { folder } from "../support/folders.ts"

const files = { "a.txt": "one\ntwo\nthree\n", "src/Deep/Notes[1].md": "x".repeat(2048), ".hidden": "" }
const page = Array.from({ length: 30 }, (_, line) => `line ${line}`).join("\n")

const using = <A, E>(
  catalog: Catalog,
  use: (
    call: (name: string, input: object) => Effect.Effect<string, unknown, Agent>,
    workspace: string,
  ) => Effect.Effect<A, E, Agent>,
  config = {},
) => {
  const workspace = folder(files)
  const tools = [...Object.values(builtins), ...otherCatalogs]
  const layer = Chela.layer({ tools, workspace, home: folder(), catalog, approvals: "yes", config })
  const call = (name: string, input: object) =>
    Effect.map(Agent.callTool(name, input), ({ output, error }) => error ?? output)
  return Effect.provide(use(call, workspace), Layer.provide(layer, mockPages(() => page).layer))
}

it.live("namzu's catalog has its eight tools, parameters and formats", () =>
  using("namzu", (call) =>
    Effect.gen(function* () {
      const names = (yield* Agent.tools()).map(({ spec }) => spec.name)
      expect(names).toEqual(["bash", "edit", "glob", "grep", "ls", "read_file", "search_tools", "write_file"])
      expect(yield* call("read_file", { path: "a.txt", offset: 1, limit: 1 })).toBe(
        "2\ttwo\n[Lines 2-2 of 3. Continue with offset 2.]",
      )
      expect(yield* call("read_file", { path: "a.txt", offset: 0, readRange: [3, 3] })).toBe("3\tthree")
      yield* call("edit", { path: "a.txt", insertLine: 0, new_string: "zero" })
      yield* call("edit", { path: "a.txt", old_string: "one", new_string: "1" })
      expect(yield* call("grep", { pattern: "ZERO", case_sensitive: false, context_lines: 1 })).toBe(
        "a.txt:1:zero\na.txt-2-1",
      )
      yield* call("write_file", { path: "b/c.txt", content: "c" })
      expect(yield* call("glob", { pattern: "c.*" })).toBe("b/c.txt")
      expect(yield* call("ls", { path: "src", recursive: true })).toBe("Deep/\nDeep/Notes[1].md\t2.0K")
      expect([yield* call("ls", {}), yield* call("ls", { all: true })].map((rows) => rows.includes(".hidden"))).toEqual(
        [false, true],
      )
      expect(yield* call("bash", { command: "echo a; echo b >&2", timeout: 5000 })).toBe("STDOUT:\na\n\nSTDERR:\nb\n")
    }),
  ),
)

it.live("netclaw's views map its parameters", () =>
  using("netclaw", (call, workspace) =>
    Effect.gen(function* () {
      expect(yield* call("file_read", { Path: "a.txt", _rationale: "To look." })).toBe("one\ntwo\nthree")
      expect(yield* call("file_search", { Root: ".", Query: "notes[1]", Mode: "name" })).toBe("src/Deep/Notes[1].md")
      expect(yield* call("file_search", { Root: ".", Query: "TWO", Mode: "content" })).toBe("a.txt:2:two")
      yield* call("file_edit", { Path: "b.txt", Content: "old" })
      yield* call("file_edit", { Path: "b.txt", OldString: "old", NewString: "new" })
      expect(readFileSync(join(workspace, "b.txt"), "utf8")).toBe("new")
      expect(yield* call("shell_execute", { Command: "ls", WorkingDirectory: "src" })).toBe("Deep\n")

      yield* call("store_memory", { Title: "tea", Content: "Likes oolong", Tags: "drinks" })
      yield* call("update_memory", { Id: "tea", OldText: "oolong", NewText: "sencha" })
      expect(yield* call("find_memories", { Query: "drinks" })).toContain("sencha")
      yield* call("update_memory", { Id: "tea", Delete: true })
      expect(yield* call("get_memories", { Ids: "tea, other" })).toMatch(/No memory.*tea\nNo memory.*other/)

      const fetched = yield* call("web_fetch", { Url: "https://example.com/" })
      expect(fetched).toMatch(/line 9$/)
      expect(readFileSync(/ to (\S+)/.exec(fetched)![1]!, "utf8")).toBe(page)
      expect(yield* call("search_tools", { Query: "download a page" })).toMatch(/^- web_fetch/)
      expect(yield* call("load_tool", { Name: "fetch" })).toContain("Near it: web_fetch")
    }),
  ),
)

it.live("a rule on a tool binds its views", () =>
  using("namzu", (call) => Effect.map(call("bash", { command: "ls" }), (error) => expect(error).toContain("blocked")), {
    audiences: { personal: { tools: { shell: "deny" } } },
  }),
)

it.live("an embedder's conservative set defers the tools that change things", () =>
  Effect.gen(function* () {
    const listings = yield* Effect.provide(Agent.tools(), Chela.layer({ tools: namzu.conservative }))
    expect(listings.flatMap(({ spec }) => (spec.loaded === "deferred" ? spec.name : []))).toEqual([
      "bash",
      "edit",
      "write_file",
    ])
  }),
)

it.effect("the structured output tool gives back what fits its schema, and says what does not", () =>
  Effect.gen(function* () {
    const tool = createStructuredOutputTool(Schema.Struct({ count: Schema.Number }))
    expect(yield* runTool(tool, { count: 2 })).toMatchObject({ output: '{"count":2}', data: { count: 2 } })
    expect((yield* runTool(tool, { count: "two" })).error).toContain("count")
  }),
)

it.live.each([
  ["namzu", "read_file", { path: "long" }, "offset 1"],
  ["netclaw", "file_read", { Path: "long" }, "StartLine 2"],
] as const)("%s goes on after a cut line with a parameter that it has", ([catalog, tool, input, next]) =>
  using(catalog, (call, workspace) => {
    writeFileSync(join(workspace, "long"), `${"x".repeat(200_000)}\nnext\n`)
    return Effect.map(call(tool, input), (output) => expect(output.slice(-200)).toContain(`Continue with ${next}.]`))
  }),
)
