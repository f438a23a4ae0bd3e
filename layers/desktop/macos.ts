import * as Effect from "effect/Effect"
import { type ComputerUseHost, DesktopError, type InputAction, type Point } from "../../services/Desktop.ts"
import { type Argv, numbersIn, type Programs } from "./programs.ts"

const script = (source: string): Argv => ["osascript", "-l", "JavaScript", "-e", `ObjC.import("Cocoa"); ${source}`]
const screenSize = script(
  "s = $.NSScreen.mainScreen; [s.frame.size.width, s.frame.size.height, s.backingScaleFactor].join(' ')",
)
const wheel = { up: [1, 0], down: [-1, 0], left: [0, 1], right: [0, -1] }
const regions = { selection: ["-s"], window: ["-w"], screen: ["-m"] }
const keyNames = new Map(
  Object.entries({
    control: "ctrl",
    option: "alt",
    command: "cmd",
    super: "cmd",
    enter: "return",
    escape: "esc",
    backspace: "delete",
    delete: "fwd-delete",
    up: "arrow-up",
    down: "arrow-down",
    left: "arrow-left",
    right: "arrow-right",
    pageup: "page-up",
    pagedown: "page-down",
  }),
)

const at = (command: string, { x, y }: Point) => `${command}:${x},${y}`

const pressing = (keys: string) => {
  const held = keys
    .toLowerCase()
    .split("+")
    .map((key) => keyNames.get(key) ?? key)
  const key = held.pop() ?? ""
  const press = key.length === 1 ? `t:${key}` : `kp:${key}`
  return held.length > 0 ? [`kd:${held.join()}`, press, `ku:${held.join()}`] : [press]
}

/** Undefined for what cliclick cannot do. */
const commandsFor = (action: InputAction): ReadonlyArray<string> | undefined => {
  switch (action.type) {
    case "mouse_move":
      return [at("m", action.to)]
    case "mouse_click":
      return action.button === "middle" ? undefined : [at(action.button === "left" ? "c" : "rc", action.at)]
    case "mouse_drag":
      return action.button === "left" ? [at("dd", action.from), at("dm", action.to), at("du", action.to)] : undefined
    case "scroll":
      return [at("m", action.at)]
    case "type_text":
      return [`t:${action.text}`]
    case "key":
      return pressing(action.keys)
  }
}

export const macHost = ({ has, run, picture }: Programs): ComputerUseHost => {
  const drives = has("cliclick")
  const geometry = Effect.map(run(screenSize), (text) => {
    const [width = 0, height = 0, scaleFactor = 1] = numbersIn(text)
    return { width, height, scaleFactor }
  })
  return {
    id: "darwin",
    capabilities: Object.freeze({
      displayServer: "darwin",
      screenshot: true,
      mouse: drives,
      keyboard: drives,
      cursorPosition: drives,
    }),
    getDisplayGeometry: () => geometry,
    cursorPosition: () => Effect.map(Effect.map(run(["cliclick", "p"]), numbersIn), ([x = 0, y = 0]) => ({ x, y })),
    screenshot: (region) =>
      Effect.flatMap(geometry, ({ width }) =>
        picture((path) => {
          const capture: Argv = ["screencapture", "-x", ...regions[region ?? "screen"], path]
          // In logical pixels, so that a point in the picture is a point to click.
          return region ? [capture] : [capture, ["sips", "--resampleWidth", String(width), path]]
        }),
      ),
    execute: Effect.fnUntraced(function* (action) {
      const commands =
        commandsFor(action) ?? (yield* new DesktopError({ message: "That button cannot do this on macOS." }))
      yield* run(["cliclick", ...commands])
      if (action.type !== "scroll") return
      const lines = wheel[action.direction].map((sign) => sign * action.amount).join()
      yield* run(script(`$.CGEventPost(0, $.CGEventCreateScrollWheelEvent2(null, 1, 2, ${lines}, 0))`))
    }),
  }
}
