import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect } from "vitest"
import { Viewers } from "../../layers/canvas/Viewers.ts"
import { Canvas, Chela } from "../../src/index.ts"
import { mockCanvas, runTool, type TestCaller } from "../../src/testing.ts"
import canvas from "../../src/tools/canvas/canvas.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"

const values: Readonly<Record<string, unknown>> = { "[1, 2]": [1, 2], "void 0": undefined }

/** Stands in for a console. */
const viewer = Layer.scopedDiscard(
  Effect.flatMap(Viewers, ({ watch, settle }) =>
    watch((event) => {
      if (event.type !== "eval") return
      const result =
        event.expression in values ? { json: JSON.stringify(values[event.expression]) } : { error: "no value" }
      Effect.runFork(settle(event.request, result))
    }),
  ),
)

const use = (input: object, caller?: TestCaller) =>
  Effect.map(runTool(canvas, input, caller), ({ output, error }) => (error === undefined ? output : `error: ${error}`))

contract<Canvas, []>(
  "Canvas",
  { live: () => Layer.provideMerge(viewer, Chela.runtime({})), mock: () => mockCanvas(values).layer },
  (layer) => {
    it.live("keeps the last render until it is cleared, apart for each owner and plane", () =>
      Effect.gen(function* () {
        yield* use({ action: "render", content: "<p>old" })
        yield* use({ action: "render", content: "# né", content_type: "markdown" })
        for (const other of [{ owner: "guest" }, { plane: "work" }]) {
          expect(yield* use({ action: "snapshot" }, other)).toBe("Canvas default is empty.")
          expect(yield* use({ action: "clear" }, other)).toContain("already empty")
          expect(yield* use({ action: "eval", expression: "[1, 2]" }, other)).toContain("is empty")
        }
        expect(yield* use({ action: "snapshot" })).toBe("Canvas default holds markdown:\n# né")
        expect(yield* use({ action: "clear" })).toBe("Canvas default is cleared.")
        expect(yield* use({ action: "snapshot" })).toBe("Canvas default is empty.")
      }).pipe(Effect.provide(layer())),
    )

    it.live("gives an expression's value or its error", () =>
      Effect.gen(function* () {
        yield* use({ action: "render", content: "<p>" })
        expect(yield* use({ action: "eval", expression: "[1, 2]" })).toBe("[1,2]")
        expect(yield* use({ action: "eval", expression: "void 0" })).toBe("undefined")
        expect(yield* use({ action: "eval", expression: "nonsense" })).toMatch(/^error: .*no value/)
      }).pipe(Effect.provide(layer())),
    )

    it.live("refuses what is past a limit, and loses nothing", () =>
      Effect.gen(function* () {
        for (let at = 0; at < 100; at++) yield* use({ action: "render", canvas_id: `c${at}`, content: "kept" })
        expect(yield* use({ action: "render", content: "x" })).toContain("Clear one first")
        expect(yield* use({ action: "render", canvas_id: "c0", content: "é".repeat(600_000) })).toContain("1 MiB")
        expect(yield* use({ action: "render", canvas_id: "c0" })).toContain("needs content")
        expect(yield* use({ action: "render", canvas_id: "a\nb", content: "x" })).toContain("printable")
        expect(yield* use({ action: "snapshot", canvas_id: "c0" })).toContain("kept")
        expect(yield* use({ action: "render", canvas_id: "c1", content: "new" })).toContain("is rendered")
      }).pipe(Effect.provide(layer())),
    )
  },
)

it("lasts from process to process, and says how to get a viewer", async () => {
  const { run } = cli()
  const call = (input: object) => run("tools", "call", "canvas", "--input", JSON.stringify(input))
  await call({ action: "render", content: "<p>hello" })
  expect((await call({ action: "snapshot" })).stdout).toContain("<p>hello")
  expect(await call({ action: "eval", expression: "1" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("chela console"),
  })
  expect(await run("console")).toMatchObject({ code: 1, stderr: expect.stringContaining("chela daemon start") })
})
