import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { DesktopError } from "../../services/Desktop.ts"
import { builtins } from "../../src/index.ts"
import { mockBrowser, mockDesktop, mockExec, mockHttp } from "../../src/testing.ts"
import { caller } from "./support.ts"

const url = "https://a.test"
const snapshot = `Shop\n${url}\n
- generic [ref=e1]:
  - heading "A link to a button" [level=1] [ref=e2]
  - link "Cart" [ref=e3] [cursor=pointer]:
    - /url: /cart
  - table [ref=e4]
  - 'textbox "Name: first" [ref=e5]'
  - generic [ref=e6] [cursor=pointer]: More`
const [selector, target] = ["@e3", "@e3"]

const opened = async () => {
  const engine = mockBrowser({ [url]: snapshot })
  const call = caller(engine.layer)(builtins.browser)
  expect(await call({ action: "open", url })).toBe(snapshot)
  return { engine, call }
}

it.each<[{ action: string; [key: string]: unknown }, object]>([
  [
    { action: "snapshot", depth: 2 },
    { do: "snapshot", depth: 2 },
  ],
  [{ action: "get_title" }, { do: "title" }],
  [{ action: "get_url" }, { do: "url" }],
  [
    { action: "get_text", selector },
    { do: "text", target },
  ],
  [
    { action: "is_visible", selector },
    { do: "visible", target },
  ],
  [
    { action: "click", selector },
    { do: "click", target },
  ],
  [
    { action: "hover", selector },
    { do: "hover", target },
  ],
  [
    { action: "wait", selector },
    { do: "wait", target },
  ],
  [
    { action: "fill", selector, value: "" },
    { do: "fill", target, text: "" },
  ],
  [
    { action: "select", selector, value: "b" },
    { do: "select", target, text: "b" },
  ],
  [
    { action: "type", selector, text: "b" },
    { do: "type", target, text: "b" },
  ],
  [
    { action: "find", by: "label", value: "Name", find_action: "fill", fill_value: "b" },
    { do: "fill", target: { by: "label", value: "Name" }, text: "b" },
  ],
  [
    { action: "press", key: "Enter" },
    { do: "press", text: "Enter" },
  ],
  [
    { action: "key_press", key: "Tab" },
    { do: "press", text: "Tab" },
  ],
  [
    { action: "key_type", text: "b" },
    { do: "keys", text: "b" },
  ],
  [
    { action: "scroll", direction: "up" },
    { do: "scroll", to: { x: 0, y: -600 } },
  ],
  [
    { action: "mouse_move", x: 1, y: 2 },
    { do: "move", to: { x: 1, y: 2 } },
  ],
  [
    { action: "mouse_click", x: 1, y: 2, button: "right" },
    { do: "clickAt", to: { x: 1, y: 2 }, button: "right" },
  ],
  [
    { action: "mouse_drag", from_x: 1, from_y: 2, to_x: 3, to_y: 4 },
    { do: "drag", from: { x: 1, y: 2 }, to: { x: 3, y: 4 } },
  ],
])("browser %j works on an open page, and on no other", async (input, command) => {
  const { engine, call } = await opened()
  expect(await call(input)).not.toMatch(/^!/)
  expect(engine.calls.at(-1)?.args).toEqual([command])
  expect(await call({ action: "close" })).toBe("Closed.")
  expect(await call(input)).toBe("! No page is open. Open one first.")
})

it.each(["screenshot", "screen_capture"])("browser %s describes its picture, and needs a page", async (action) => {
  const { engine, call } = await opened()
  expect(await call({ action, full_page: true })).toMatch(/png.*1\D1/i)
  expect(engine.calls.at(-1)?.args).toEqual([true])
  await call({ action: "close" })
  expect(await call({ action })).toContain("No page is open")
})

it("browser shows only a page's controls when asked, and keeps its page through a bad call", async () => {
  const { call } = await opened()
  expect(await call({ action: "open", url: "https://b.test" })).toBe("! There is no page at https://b.test.")
  expect(await call({ action: "close", url })).toContain("url does not belong here")
  expect((await call({ action: "snapshot", interactive_only: true })).split("\n")).toEqual([
    "Shop",
    url,
    "",
    '- link "Cart" [ref=e3] [cursor=pointer]:',
    `- 'textbox "Name: first" [ref=e5]'`,
    "- generic [ref=e6] [cursor=pointer]: More",
  ])
})

it("browser_open hands the desktop only what the config allows", async () => {
  const desktop = mockDesktop()
  const config = { browser: { allowed_domains: ["a.test"] } }
  const open = caller(Layer.merge(desktop.layer, mockHttp().layer), { config })(builtins.browser_open)
  expect(await open({ url })).toBe(`Handed ${url} to the user's browser.`)
  expect(await open({ url: "https://b.test" })).toMatch(/^! .*allowed_domains/)
  expect(desktop.calls.map(({ args }) => String(args[0]))).toEqual([`${url}/`])
})

it("screenshot says why the desktop gave none", async () => {
  const desktop = mockDesktop()
  desktop.fail("host", new DesktopError({ message: "No display" }))
  expect(await caller(desktop.layer)(builtins.screenshot)({})).toBe("! No display")
})

it("text_browser gives the renderer the page without its charset, and nothing that is no page", async () => {
  const exec = mockExec(({ argv, stdin }) => `${argv[0]}: ${stdin}`)
  const http = mockHttp({ [`${url}/`]: '<meta charset="utf-8"><p>é', [`${url}/data`]: { json: {} } })
  const read = caller(Layer.merge(exec.layer, http.layer))(builtins.text_browser)
  expect([await read({ url }), await read({ url, browser: "lynx" })]).toEqual(["w3m: <p>é", "lynx: <p>é"])
  expect(await read({ url: `${url}/data` })).toBe("! That is application/json, not HTML.")
  expect(await read({ url: `${url}/gone` })).toBe("! The server answered HTTP 404.")
  expect(exec.calls).toHaveLength(2)
})
