import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { afterAll, expect, it } from "vitest"
import * as LiveBrowser from "../../layers/browser/Browser.ts"
import * as LiveHttp from "../../layers/web/Http.ts"
import { mockApprovals, runTool } from "../../src/testing.ts"
import browser from "../../src/tools/browser/browser.ts"
import { cli } from "../support/cli.ts"
import { Reply, vendor } from "../tools/support.ts"
import { actionsOf } from "../tools/vendorCases.ts"

const html = (body: string) => new Reply(200, body, { "content-type": "text/html; charset=utf-8" })

/** Only the proxy can resolve `site.test`, and no other name resolves at all. */
const http = LiveHttp.layerWith(async (host) => (host === "site.test" ? ["127.0.0.1"] : []))
const runtime = ManagedRuntime.make(Layer.provide(LiveBrowser.layer, http))
afterAll(() => runtime.dispose())

const driver =
  (port: number, session: string) =>
  (input: object, timeout_secs = 15) => {
    const config = {
      network: { allow_private_hosts: [`site.test:${port}`] },
      browser: { chromium_sandbox: false, timeout_secs },
    }
    return runtime.runPromise(
      Effect.provide(runTool(browser, input, { config, session }), mockApprovals(["once"]).layer),
    )
  }

const page = `<title>Shop</title><body style="height:3000px"><label>Name <input></label><button>Buy</button>
<select><option>S<option>L</select><p id=log></p><script>
for (const type of ["click", "input", "keydown", "mouseover", "mouseup", "wheel"])
  addEventListener(type, (e) => log.append(" " + [type, e.target.localName, e.key ?? e.target.value ?? e.clientX].join(":")))
</script>`

it("does every action on a real page, and fails each where there is none", async () => {
  const { port } = await vendor({ "GET /": html(page) })
  const [call, elsewhere] = [driver(port, "a"), driver(port, "b")]
  const url = `http://site.test:${port}/`
  const ref = /button "Buy" \[ref=(\w+)/.exec((await call({ action: "open", url })).output)?.[1]
  const steps: ReadonlyArray<readonly [{ action: string; [key: string]: unknown }, says: string, logs?: string]> = [
    [{ action: "hover", selector: `@${ref}` }, "Done", "mouseover:button"],
    [{ action: "click", selector: `@${ref}` }, "Done", "click:button"],
    [{ action: "snapshot" }, 'textbox "Name"'],
    [{ action: "snapshot", interactive_only: true }, `${url}\n\n- textbox "Name"`],
    [{ action: "get_title" }, "Shop"],
    [{ action: "get_url" }, url],
    [{ action: "get_text", selector: "button" }, "Buy"],
    [{ action: "is_visible", selector: "text=Nothing" }, "false"],
    [{ action: "select", selector: "select", value: "L" }, "Done", "input:select:L"],
    [{ action: "fill", selector: "input", value: "An" }, "Done", "input:input:An"],
    [{ action: "type", selector: "input", text: "n" }, "Done", "keydown:input:n"],
    [{ action: "find", by: "label", value: "Name", find_action: "fill", fill_value: "Bo" }, "Done", "input:input:Bo"],
    [{ action: "key_type", text: "b" }, "Done", "input:input:Bob"],
    [{ action: "press", key: "Enter" }, "Done", "keydown:input:Enter"],
    [{ action: "key_press", key: "Escape" }, "Done", "keydown:input:Escape"],
    [{ action: "mouse_move", x: 300, y: 400 }, "Done", "mouseover:body:300"],
    [{ action: "mouse_click", x: 310, y: 400 }, "Done", "click:body:310"],
    [{ action: "mouse_drag", from_x: 310, from_y: 400, to_x: 350, to_y: 400 }, "Done", "mouseup:body:350"],
    [{ action: "scroll", direction: "down" }, "Done", "wheel:body"],
    [{ action: "wait", selector: "button" }, "Done"],
    [{ action: "screenshot" }, "png, 1280x720"],
    [{ action: "screen_capture", full_page: true }, "png, 1280x30"],
  ]
  expect(new Set(["open", "close", ...steps.map(([{ action }]) => action)])).toEqual(actionsOf(browser.spec))
  for (const [input, says, logs] of steps) {
    const { error, output } = await call(input)
    expect(error ?? output).toContain(says)
    if (logs)
      await expect.poll(async () => (await call({ action: "get_text", selector: "#log" })).output).toContain(logs)
    expect((await elsewhere(input)).error).toContain("No page is open")
  }
  expect((await call({ action: "click", selector: "#absent" }, 1)).error).toContain("Timeout")
  await call({ action: "close" })
  expect((await call({ action: "get_url" })).error).toContain("No page is open")
}, 120_000)

it("holds images, scripts, sockets, workers and redirects to the guard", async () => {
  const closed = await vendor({})
  const probes = `<img src="${closed.url}/img"><iframe src="/away"></iframe><script>
    const settled = (target) => new Promise((done) => (target.onerror = target.onmessage = done))
    const source = 'fetch("${closed.url}/worker").finally(() => postMessage(1))'
    Promise.allSettled([fetch("${closed.url}/fetch"), settled(new WebSocket("ws://127.0.0.1:${closed.port}")),
      settled(new Worker(URL.createObjectURL(new Blob([source]))))]).then(() => document.body.append("Tried"))</script>`
  const { port } = await vendor({ "GET /": html(probes), "GET /away": new Reply(302, "", { location: closed.url }) })
  const call = driver(port, "c")
  expect((await call({ action: "open", url: `http://site.test:${port}/` })).output).toContain(
    `${closed.port} is a private`,
  )
  expect((await call({ action: "wait", selector: "text=Tried" })).success).toBe(true)
  expect((await call({ action: "open", url: `http://site.test:${port}/away` })).error).toContain("is a private")
  expect((await call({ action: "open", url: "file:///nothing" })).error).toContain("not a full http")
  expect(closed.requests).toEqual([])
}, 60_000)

it.each(["w3m", "lynx"])("text_browser lays a page out with %s", async (name) => {
  const { url } = await vendor({ "GET /": html("<meta charset=latin1><table><tr><td>Crème<td>2</table>") })
  const { call } = cli({ config: 'text_browser.enabled = true\nnetwork.allow_private_hosts = ["127.0.0.1"]' })
  expect((await call("text_browser", { url, browser: name })).output).toMatch(/Crème +2/)
  expect((await call("text_browser", { url: `${url}/gone`, browser: name })).error).toContain("HTTP 404")
})
