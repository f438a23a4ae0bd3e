import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Canvas, contentTypes } from "../../../services/Canvas.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

export default Tool.make({
  name: "canvas",
  description:
    "Show a page, chart or diagram in the user's web console. It has no network: inline scripts, styles and images. " +
    "snapshot gives the stored content; eval runs JavaScript in the open page and gives its value.",
  input: Schema.Struct({
    action: Schema.Literal("render", "snapshot", "clear", "eval"),
    canvas_id: Schema.optional(described(Text, "Default: default")),
    content_type: Schema.optional(described(Schema.Literal(...contentTypes), "Default: html")),
    content: Schema.optional(Schema.String),
    expression: Schema.optional(Schema.String),
  }),
  needs: [Canvas],
  readOnly: ({ action }) => action === "snapshot",
  run: ({ action, canvas_id: id = "default", content_type: type = "html", content, expression }) =>
    Effect.gen(function* () {
      const canvas = yield* Canvas
      switch (action) {
        case "render":
          if (!content) return yield* Tool.fail("render needs content. To empty the canvas, use clear.")
          yield* canvas.render(id, { type, content })
          return { output: `Canvas ${id} is rendered. The user sees it in "chela console".`, data: { canvas: id } }
        case "snapshot": {
          const drawing = yield* canvas.snapshot(id)
          return drawing
            ? { output: `Canvas ${id} holds ${drawing.type}:\n${drawing.content}`, data: drawing }
            : `Canvas ${id} is empty.`
        }
        case "clear":
          return (yield* canvas.clear(id)) ? `Canvas ${id} is cleared.` : `Canvas ${id} was already empty.`
        case "eval": {
          if (!expression) return yield* Tool.fail("eval needs an expression.")
          const value = yield* canvas.evaluate(id, expression)
          return { output: JSON.stringify(value) ?? "undefined", data: { value } }
        }
      }
    }),
})
