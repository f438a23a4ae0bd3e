import * as Effect from "effect/Effect"
import { type ComputerUseHost, DesktopError, type InputAction, type Point } from "../../services/Desktop.ts"
import { type Argv, numbersIn, type Programs } from "./programs.ts"

const cameras: Readonly<Record<"x11" | "wayland", ReadonlyArray<Argv>>> = {
  x11: [["maim"], ["scrot"], ["import", "-silent", "-window", "root"], ["gnome-screenshot", "-f"]],
  wayland: [["grim"], ["gnome-screenshot", "-f"], ["spectacle", "-b", "-n", "-o"]],
}

const buttons = { left: "1", middle: "2", right: "3" }
const wheel = { up: "4", down: "5", left: "6", right: "7" }
const keysyms = new Map(
  "enter:Return return:Return esc:Escape escape:Escape tab:Tab backspace:BackSpace delete:Delete space:space up:Up down:Down left:Left right:Right home:Home end:End pageup:Prior pagedown:Next cmd:super"
    .split(" ")
    .map((pair) => [pair.split(":")[0], pair.split(":")[1]]),
)

/** A capital letter would add shift, which `ctrl+C` does not mean. */
const keysymOf = (key: string) =>
  keysyms.get(key.toLowerCase()) ??
  (/^f\d+$/.test(key) ? key.toUpperCase() : key.length === 1 ? key.toLowerCase() : key)

const moveTo = ({ x, y }: Point) => ["mousemove", String(x), String(y)]

const commandFor = (action: InputAction): ReadonlyArray<string> => {
  switch (action.type) {
    case "mouse_move":
      return moveTo(action.to)
    case "mouse_click":
      return [...moveTo(action.at), "click", buttons[action.button]]
    case "mouse_drag":
      return [
        ...moveTo(action.from),
        "mousedown",
        buttons[action.button],
        ...moveTo(action.to),
        "mouseup",
        buttons[action.button],
      ]
    case "scroll":
      return [
        ...moveTo(action.at),
        "click",
        "--repeat",
        String(action.amount),
        "--delay",
        "10",
        wheel[action.direction],
      ]
    case "type_text":
      return ["type", "--file", "-"]
    case "key":
      return ["key", "--", action.keys.split("+").map(keysymOf).join("+")]
  }
}

/** Wayland lets no program move the pointer or type, so there it only takes screenshots. */
export const linuxHost = (displayServer: "x11" | "wayland", { has, run, picture }: Programs): ComputerUseHost => {
  const camera = cameras[displayServer].find(([name]) => has(name))
  const drives = displayServer === "x11" && has("xdotool")
  const pair = (command: string) => Effect.map(run(["xdotool", command]), numbersIn)
  return {
    id: displayServer,
    capabilities: Object.freeze({
      displayServer,
      screenshot: camera !== undefined,
      mouse: drives,
      keyboard: drives,
      cursorPosition: drives,
    }),
    getDisplayGeometry: () =>
      Effect.map(pair("getdisplaygeometry"), ([width = 0, height = 0]) => ({ width, height, scaleFactor: 1 })),
    cursorPosition: () => Effect.map(pair("getmouselocation"), ([x = 0, y = 0]) => ({ x, y })),
    screenshot: (region) => {
      if (region) return new DesktopError({ message: "A region can be chosen only on macOS." })
      const names = cameras[displayServer].map(([name]) => name).join(", ")
      return camera
        ? picture((path) => [[...camera, path]])
        : new DesktopError({ message: `Install one of: ${names}.` })
    },
    execute: (action) =>
      // xdotool reports an unknown key, and still exits with 0.
      Effect.flatMap(run(["xdotool", ...commandFor(action)], "text" in action ? action.text : ""), (message) =>
        message.includes("No such key") ? new DesktopError({ message }) : Effect.void,
      ),
  }
}
