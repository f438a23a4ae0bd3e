import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { createComputerUseTool, localComputerUseHost } from "../../src/index.ts"
import { cli } from "../support/cli.ts"
import { start, xvfb } from "../support/xvfb.ts"
import { bench } from "../tools/support.ts"

it("drives a real window on Xvfb", async () => {
  const DISPLAY = await xvfb()
  let events = ""
  start("xev", "-geometry 400x300+0+0").stdout.on("data", (chunk) => (events += chunk))
  const seen = (pattern: RegExp) => expect.poll(() => events, { timeout: 10_000 }).toMatch(pattern)
  await seen(/Expose/)

  const tool = createComputerUseTool(await Effect.runPromise(localComputerUseHost))
  const call = (input: object) => bench().call(tool, input)
  const at = { x: 100, y: 120 }
  for (const [input, pattern] of [
    [{ type: "mouse_move", to: { x: 90, y: 95 } }, /root:\(90,95\)/],
    [{ type: "mouse_click", at, button: "right" }, /root:\(100,120\),\s+state \w+, button 3/],
    [{ type: "mouse_drag", from: at, to: { x: 200, y: 210 } }, /root:\(200,210\),\s+state 0x100, button 1/],
    [{ type: "scroll", at, direction: "down", amount: 2 }, /button 5/],
    [{ type: "type_text", text: "-H" }, /minus.*0x48, H/s],
    [{ type: "key", keys: "ctrl+enter" }, /state 0x4, keycode \d+ \(keysym \w+, Return/],
  ] as const) {
    expect((await call(input)).error).toBeUndefined()
    await seen(pattern)
  }
  expect((await call({ type: "cursor_position" })).data).toEqual(at)
  expect((await call({ type: "screenshot" })).data).toMatchObject({ format: "png", width: 640, height: 480 })
  expect((await call({ type: "mouse_click", at: { x: 640, y: 0 } })).error).toBe("The screen is 640x480.")
  expect((await call({ type: "key", keys: "nokey" })).error).toContain("No such key")
  expect((await cli({ env: { DISPLAY } }).call("screenshot", {}, "--yes")).output).toContain(
    "screenshot.png (png, 640x480",
  )
}, 60_000)
