import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Browser, type PageCommand } from "../../../services/Browser.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions, Nothing } from "../kit/actions.ts"
import { inspectImage } from "../kit/images.ts"
import { bullets } from "../kit/text.ts"

type Engine = Browser["Type"]

const { Struct, Literal, optional, String: Word } = Schema
const selector = described(Text, "A snapshot's ref such as @e1, CSS, or text=…")
const Pixel = Whole(0)
const point = { x: Pixel, y: Pixel }
const directions = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const

/** These can submit a form, and so ask as a request that changes something does. */
const operates = /^(click|check|fill|type|select|press|keys|clickAt|drag)$/

const perform = (browser: Engine, command: PageCommand, shown = (text: string) => text) =>
  Effect.map(
    browser.perform(command),
    ({ text = "Done.", refused }) =>
      shown(text) + (refused.length > 0 ? `\n\nRequests of the page that were refused:\n${bullets(refused)}` : ""),
  )

const control =
  /^- '?(button|link|(text|search|check|combo|list)box|radio|switch|slider|spinbutton|option|tab|treeitem|menuitem\w*)\b|\[cursor=pointer\]/

/** A snapshot's title and address, and of its tree only what can be operated. */
const onlyControls = (snapshot: string) =>
  snapshot
    .split("\n")
    .flatMap((line) => (!line.trimStart().startsWith("- ") || control.test(line.trim()) ? line.trim() : []))
    .join("\n")

const on = <Input, Encoded>(
  input: Schema.Schema<Input, Encoded> & { readonly fields: Schema.Struct.Fields },
  toCommand: (input: Input) => PageCommand,
) =>
  action(input, {
    asks: (given) =>
      operates.test(toCommand(given).do) ? `Operate the web page: ${JSON.stringify(toCommand(given))}` : undefined,
    run: (given, browser: Engine) => perform(browser, toCommand(given)),
  })

const onElement = (does: "click" | "hover" | "text" | "visible") =>
  on(Struct({ selector }), (input) => ({ do: does, target: input.selector }))
const press = on(Struct({ key: described(Text, "Such as Enter or Control+A") }), ({ key }) => ({
  do: "press",
  text: key,
}))

const screenshot = action(Struct({ full_page: optional(Schema.Boolean) }), {
  run: Effect.fnUntraced(function* ({ full_page = false }, browser: Engine) {
    const { summary, ...image } = yield* inspectImage(yield* browser.screenshot(full_page), "The screenshot")
    return {
      ...image,
      output: summary,
      error: image.content ? undefined : "It is too large to show. Leave out full_page.",
    }
  }),
})

const Find = Struct({
  by: Literal("role", "text", "label", "placeholder", "testid"),
  value: Word,
  find_action: Literal("click", "fill", "text", "hover", "check"),
  fill_value: optional(Word),
})

export default Tool.make({
  name: "browser",
  description:
    "Drive a headless browser: open a page, read its accessibility snapshot, click, type and take screenshots.",
  ...actions<Engine>({
    open: on(Struct({ url: Text }), ({ url }) => ({ do: "open", url })),
    snapshot: action(Struct({ depth: optional(Whole(1)), interactive_only: optional(Schema.Boolean) }), {
      run: ({ depth, interactive_only }, browser) =>
        perform(browser, { do: "snapshot", depth }, interactive_only ? onlyControls : undefined),
    }),
    get_title: on(Nothing, () => ({ do: "title" })),
    get_url: on(Nothing, () => ({ do: "url" })),
    get_text: onElement("text"),
    is_visible: onElement("visible"),
    click: onElement("click"),
    hover: onElement("hover"),
    fill: on(Struct({ selector, value: Word }), (input) => ({ do: "fill", target: input.selector, text: input.value })),
    select: on(Struct({ selector, value: Word }), (input) => ({
      do: "select",
      target: input.selector,
      text: input.value,
    })),
    type: on(Struct({ selector, text: Word }), ({ selector: target, text }) => ({ do: "type", target, text })),
    find: on(Find, ({ find_action: does, fill_value: text = "", ...target }) =>
      does === "fill" ? { do: does, target, text } : { do: does, target },
    ),
    press,
    key_press: press,
    key_type: on(Struct({ text: Word }), ({ text }) => ({ do: "keys", text })),
    scroll: on(
      Struct({ direction: Literal("up", "down", "left", "right"), pixels: optional(Whole(1)) }),
      ({ direction, pixels = 600 }) => ({
        do: "scroll",
        to: { x: directions[direction][0] * pixels, y: directions[direction][1] * pixels },
      }),
    ),
    mouse_move: on(Struct(point), (to) => ({ do: "move", to })),
    mouse_click: on(
      Struct({ ...point, button: optional(Literal("left", "right", "middle")) }),
      ({ button, ...to }) => ({ do: "clickAt", to, button }),
    ),
    mouse_drag: on(Struct({ from_x: Pixel, from_y: Pixel, to_x: Pixel, to_y: Pixel }), (drag) => ({
      do: "drag",
      from: { x: drag.from_x, y: drag.from_y },
      to: { x: drag.to_x, y: drag.to_y },
    })),
    wait: action(Struct({ selector: optional(selector), ms: optional(Whole(1, 60_000)) }), {
      run: ({ selector: target, ms }, browser) => {
        if (target && !ms) return perform(browser, { do: "wait", target })
        return ms && !target ? Effect.as(Effect.sleep(ms), "Done.") : Tool.fail("Give selector or ms.")
      },
    }),
    screenshot,
    screen_capture: screenshot,
    close: action(Nothing, { run: (_, browser) => Effect.as(browser.close(), "Closed.") }),
  }),
  needs: [Browser],
  gates: [{ key: "browser.automation_enabled" }],
  prerequisites: [{ package: "playwright-core", install: "npm install -g playwright-core" }],
  concurrent: false,
  repeatable: true,
  run: (call) => Effect.flatMap(Browser, call.run),
})
