import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { chmodSync, readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { macHost } from "../../layers/desktop/macos.ts"
import { DesktopError } from "../../services/Desktop.ts"
import { createComputerUseTool } from "../../src/index.ts"
import { mockBrowser, mockDesktop, mockExec, mockHttp } from "../../src/testing.ts"
import browser from "../../src/tools/browser/browser.ts"
import delegate from "../../src/tools/browser/browser_delegate.ts"
import computerUse from "../../src/tools/desktop/computer_use.ts"
import screenshot from "../../src/tools/desktop/screenshot.ts"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"
import { bench, png } from "./support.ts"

const [at, to] = [
  { x: 1, y: 2 },
  { x: 3, y: 4 },
]

it.each([
  [{ type: "screenshot" }, "screenshot", "sips --resampleWidth 1440 file"],
  [{ type: "cursor_position" }, "cursorPosition", "cliclick p"],
  [{ type: "mouse_move", to }, "mouse", "cliclick m:3,4"],
  [{ type: "mouse_click", at, button: "right" }, "mouse", "cliclick rc:1,2"],
  [{ type: "mouse_drag", from: at, to }, "mouse", "cliclick dd:1,2 dm:3,4 du:3,4"],
  [{ type: "scroll", at, direction: "down", amount: 3 }, "mouse", "1, 2, -3,0, 0"],
  [{ type: "type_text", text: "-f x" }, "keyboard", "cliclick t:-f x"],
  [{ type: "key", keys: "cmd+Enter" }, "keyboard", "cliclick kd:cmd kp:return ku:cmd"],
])(
  "computer_use %j runs on macOS, and never reaches a host without the capability",
  async (input, capability, command) => {
    const ran: Array<string> = []
    const mac = macHost({
      has: () => true,
      run: (argv) => Effect.sync(() => (ran.push(argv.join(" ")), "1440 900 2")),
      picture: (steps) => Effect.sync(() => (ran.push(steps("file").flat().join(" ")), png)),
    })
    expect((await bench().call(createComputerUseTool(mac), input)).success).toBe(true)
    expect(ran.at(-1)).toContain(command)

    const { host, actions } = mockDesktop({ [capability]: false })
    const tool = createComputerUseTool(host)
    Object.assign(host.capabilities, { [capability]: true })
    expect(tool.spec.description.split("offers")[1]).not.toContain(capability)
    expect((await bench().call(tool, input)).error).toContain(`no ${capability} capability`)
    expect(actions).toEqual([])
  },
)

it("the built-in computer_use acts on the Desktop's host, once someone agrees", async () => {
  const desktop = mockDesktop()
  const call = (agrees: boolean) => bench({ agrees }).callWith(desktop.layer, computerUse, { type: "mouse_move", to })
  expect([(await call(false)).success, (await call(true)).success]).toEqual([false, true])
  expect(desktop.actions).toEqual([{ type: "mouse_move", to }])
  desktop.fail("host", new DesktopError({ message: "No desktop" }))
  expect((await call(true)).error).toBe("No desktop")
})

it("screenshot asks first, and says when there is no desktop", async () => {
  const desktop = mockDesktop()
  expect((await bench({ agrees: false }).callWith(desktop.layer, screenshot, {})).success).toBe(false)
  expect(desktop.calls).toEqual([])
  expect((await bench().callWith(desktop.layer, screenshot, { filename: "a.png" })).data).toMatchObject({
    path: "a.png",
  })
  if (process.platform === "linux") expect((await cli().call("screenshot", {}, "--yes")).error).toContain("no desktop")
})

it("browser_open hands over an allowed address, and no other", async () => {
  const opener = '#!/bin/sh\necho "$1" >> "$0.log"'
  const bin = folder({ "xdg-open": opener, open: opener })
  for (const name of ["xdg-open", "open"]) chmodSync(`${bin}/${name}`, 0o755)
  const { call } = cli({
    config: 'network.allow_private_hosts = ["127.0.0.1:8123"]',
    env: { PATH: bin, DISPLAY: ":none" },
  })
  const opens = async (url: string) => (await call("browser_open", { url }, "--yes")).success
  const allowed = "http://127.0.0.1:8123/?a=$(b)"
  expect(await Promise.all([allowed, "http://127.0.0.1:8124/", "file:///a"].map(opens))).toEqual([true, false, false])
  expect(readFileSync(`${bin}/${process.platform === "darwin" ? "open" : "xdg-open"}.log`, "utf8")).toBe(`${allowed}\n`)
})

it("browser_delegate hands the task over on stdin, unless it names a blocked site", async () => {
  const exec = mockExec(({ argv, stdin, env }) => ({
    stdout: `${argv.join()} ${Object.keys(env ?? {}).join()} ${stdin}`,
    exitCode: stdin?.includes("Fail") ? 1 : 0,
  }))
  const browser_delegate = { command: ["agent", "-p"], env_passthrough: ["KEY"], blocked_domains: ["bad.test"] }
  const call = (input: object) =>
    bench({ config: { browser_delegate }, secrets: { KEY: "sesame" } }).callWith(
      Layer.merge(exec.layer, mockHttp().layer),
      delegate,
      input,
    )
  expect((await call({ task: "Look", url: "https://a.test" })).output).toContain(
    "agent,-p KEY Start at https://a.test\n\nLook",
  )
  expect((await call({ task: "Fail" })).error).toBe("Exit code 1.")
  expect((await call({ task: "Go to https://bad.test." })).error).toContain("blocked_domains")
})

it("browser reads unasked, and asks before it operates a page", async () => {
  const { layer } = mockBrowser({ "https://a.test": "- button [ref=e1]" })
  const { callWith } = bench({ agrees: false })
  expect((await callWith(layer, browser, { action: "open", url: "https://a.test" })).output).toContain("e1")
  expect((await callWith(layer, browser, { action: "click", selector: "@e1" })).success).toBe(false)
})
