import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { imageMeta } from "image-meta"
import { expect, it } from "vitest"
import * as LiveBrowser from "../../layers/browser/Browser.ts"
import * as LiveDesktop from "../../layers/desktop/Desktop.ts"
import * as LiveProbe from "../../layers/hardware/Probe.ts"
import * as LiveHttp from "../../layers/web/Http.ts"
import { Browser } from "../../services/Browser.ts"
import { Desktop } from "../../services/Desktop.ts"
import { Probe } from "../../services/Probe.ts"
import { asCaller, mockBrowser, mockDesktop, mockProbe } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { firmware, stm32 } from "../support/qemu.ts"
import { xvfb } from "../support/xvfb.ts"
import { Reply, vendor } from "../tools/support.ts"

const flash = 0x0800_0000

contract<Probe, []>("Probe", { live: () => LiveProbe.layer, mock: () => mockProbe(firmware, flash).layer }, (layer) => {
  it("reads exactly the bytes asked for, and names an address that it cannot read", async () => {
    const server = { host: "127.0.0.1", port: (await stm32()).port }
    await Effect.gen(function* () {
      const probe = yield* Probe
      expect([...(yield* probe.read(server, flash + 3, 6))]).toEqual([...firmware.subarray(3, 9)])
      expect((yield* Effect.flip(probe.read(server, 0x3000_0000, 4))).message).toContain("cannot read 0x30000000")
      expect(yield* probe.read(server, flash, 1)).toHaveLength(1)
    }).pipe(Effect.provide(layer()), Effect.runPromise)
  })
})

contract<Desktop, []>("Desktop", { live: () => LiveDesktop.layer, mock: () => mockDesktop().layer }, (layer) => {
  it("leaves the pointer where each action ends, and takes a PNG", async () => {
    await xvfb()
    await Effect.gen(function* () {
      const host = yield* (yield* Desktop).host()
      const a = { x: 10, y: 15 }
      const b = { x: 200, y: 205 }
      expect(host.capabilities).toMatchObject({ screenshot: true, mouse: true, keyboard: true, cursorPosition: true })
      expect((yield* host.getDisplayGeometry()).scaleFactor).toBe(1)
      for (const [action, end] of [
        [{ type: "mouse_move", to: a }, a],
        [{ type: "mouse_click", at: b, button: "left" }, b],
        [{ type: "mouse_drag", from: b, to: a, button: "left" }, a],
        [{ type: "type_text", text: "x" }, a],
      ] as const) {
        yield* host.execute(action)
        expect(yield* host.cursorPosition()).toEqual(end)
      }
      expect(imageMeta(yield* host.screenshot()).type).toBe("png")
    }).pipe(Effect.provide(layer()), Effect.runPromise)
  })
})

const browsers = {
  live: () =>
    Layer.provide(
      LiveBrowser.layer,
      LiveHttp.layerWith(async (host) => (host === "site.test" ? ["127.0.0.1"] : [])),
    ),
  mock: (url: string) => mockBrowser({ [url]: '- button "Buy"' }).layer,
}

contract<Browser, [url: string]>("Browser", browsers, (layer) => {
  it("has a page for each conversation, from open to close", async () => {
    const { port } = await vendor({ "GET /": new Reply(200, "<button>Buy</button>", { "content-type": "text/html" }) })
    const url = `http://site.test:${port}/`
    const config = { network: { allow_private_hosts: [`site.test:${port}`] }, browser: { chromium_sandbox: false } }
    const as = <A, E>(session: string, effect: Effect.Effect<A, E>) => asCaller(effect, { config, session })
    await Effect.gen(function* () {
      const { perform, screenshot, close } = yield* Browser
      const refusal = (session: string) =>
        Effect.map(Effect.flip(as(session, perform({ do: "url" }))), ({ message }) => message)
      expect(yield* refusal("a")).toContain("No page is open")
      expect((yield* as("a", perform({ do: "open", url }))).text).toContain('button "Buy"')
      expect(yield* as("a", perform({ do: "click", target: "button" }))).toEqual({ text: undefined, refused: [] })
      expect(imageMeta(yield* as("a", screenshot(false))).type).toBe("png")
      expect(yield* refusal("b")).toContain("No page is open")
      yield* as("b", close())
      yield* Effect.flip(as("a", perform({ do: "open", url: "http://unknown.test/" })))
      expect((yield* as("a", perform({ do: "url" }))).text).toBe(url)
      yield* as("a", close())
      expect(yield* refusal("a")).toContain("No page is open")
    }).pipe(Effect.provide(layer(url)), Effect.runPromise)
  })
})
