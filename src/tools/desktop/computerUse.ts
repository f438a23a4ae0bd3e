import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ComputerUseHost, InputAction } from "../../../services/Desktop.ts"
import { described, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions, asData, Nothing } from "../kit/actions.ts"
import { inspectImage } from "../kit/images.ts"

const { Struct, Literal } = Schema
const Point = Struct({ x: Whole(0), y: Whole(0) })
const button = Schema.optional(Literal("left", "right", "middle"))
const Keys = Schema.String.pipe(Schema.pattern(/^\w+(\+\w+)*$/))

const capabilityNames = ["screenshot", "cursorPosition", "mouse", "keyboard"] as const

const requiring = ({ capabilities }: ComputerUseHost, name: (typeof capabilityNames)[number]) =>
  capabilities[name] ? Effect.void : Tool.fail(`This ${capabilities.displayServer} desktop has no ${name} capability.`)

const perform = Effect.fnUntraced(function* (host: ComputerUseHost, input: InputAction) {
  const points = Object.values(input).filter(Schema.is(Point))
  yield* requiring(host, points.length > 0 ? "mouse" : "keyboard")
  if (points.length > 0) {
    // A display would move the point to its edge, and click on something else.
    const { width, height } = yield* host.getDisplayGeometry()
    if (points.some(({ x, y }) => x >= width || y >= height))
      return yield* Tool.fail(`The screen is ${width}x${height}.`)
  }
  return yield* Effect.as(host.execute(input), "Done.")
})

const driving = <Input, Encoded>(
  input: Schema.Schema<Input, Encoded> & { readonly fields: Schema.Struct.Fields },
  toAction: (input: Input) => InputAction,
) =>
  action(input, {
    asks: (given) => `Use the desktop: ${JSON.stringify(toAction(given))}`,
    run: (given, host: ComputerUseHost) => perform(host, toAction(given)),
  })

export const computerUse = {
  name: "computer_use",
  description: "See the desktop's screen, and use its mouse and keyboard. Points are pixels of a screenshot.",
  ...actions<ComputerUseHost>(
    {
      screenshot: action(Nothing, {
        asks: () => "Take a screenshot of the desktop",
        run: Effect.fnUntraced(function* (_, host: ComputerUseHost) {
          yield* requiring(host, "screenshot")
          const { summary, ...image } = yield* inspectImage(yield* host.screenshot(), "The screenshot")
          return {
            ...image,
            output: summary,
            error: image.content ? undefined : "The screenshot is too large to show.",
          }
        }),
      }),
      cursor_position: action(Nothing, {
        run: (_, host) =>
          Effect.flatMap(requiring(host, "cursorPosition"), () => Effect.map(host.cursorPosition(), asData)),
      }),
      mouse_move: driving(Struct({ to: Point }), (input) => ({ type: "mouse_move", ...input })),
      mouse_click: driving(Struct({ at: Point, button }), (input) => ({
        type: "mouse_click",
        button: "left",
        ...input,
      })),
      mouse_drag: driving(Struct({ from: Point, to: Point, button }), (input) => ({
        type: "mouse_drag",
        button: "left",
        ...input,
      })),
      scroll: driving(
        Struct({ at: Point, direction: Literal("up", "down", "left", "right"), amount: Whole(1, 100) }),
        (input) => ({ type: "scroll", ...input }),
      ),
      type_text: driving(Struct({ text: Schema.NonEmptyString.pipe(Schema.maxLength(5000)) }), (input) => ({
        type: "type_text",
        ...input,
      })),
      key: driving(Struct({ keys: described(Keys, "Such as enter or ctrl+s") }), (input) => ({
        type: "key",
        ...input,
      })),
    },
    "type",
  ),
  concurrent: false,
  repeatable: true,
} as const

/** `computer_use` over any host. Its capabilities are read once, and the description tells the model of them. */
export const createComputerUseTool = (given: ComputerUseHost) => {
  const host: ComputerUseHost = Object.create(given, {
    capabilities: { value: Object.freeze({ ...given.capabilities }) },
  })
  const offered = capabilityNames.filter((name) => host.capabilities[name]).join(", ") || "nothing"
  return Tool.make({
    ...computerUse,
    description: `${computerUse.description} This ${host.capabilities.displayServer} desktop offers: ${offered}.`,
    needs: [],
    run: (call) => call.run(host),
  })
}
