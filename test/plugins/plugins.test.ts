import { generateKeyPairSync } from "node:crypto"
import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { Agent } from "../../services/Agent.ts"
import { Chela } from "../../src/index.ts"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"
import { serve } from "../support/server.ts"

const example = (file: string) => readFileSync(new URL(`../../examples/plugins/wttr/${file}`, import.meta.url))
const wttr = (edit = (manifest: string) => manifest.replace('"wttr.in"', '"127.0.0.1"'), at = "") => ({
  [`${at}manifest.toml`]: edit(example("manifest.toml").toString()),
  [`${at}wttr.wasm`]: example("wttr.wasm"),
})
const report = JSON.stringify({ current_condition: [{ temp_C: "3", temp_F: "37" }] })
const site = () =>
  serve(({ url }, response) =>
    response
      .writeHead(url.pathname === "/Nowhere" ? 404 : 200)
      .end(url.searchParams.get("format") === "j1" ? report : "Sunny, +21°C"),
  )

/** A module with one page of memory, whose export `run` has this body and returns a number. */
const moduleOf = (body: Array<number>) => {
  const section = (id: number, bytes: Array<number>) => [id, bytes.length, ...bytes]
  return Uint8Array.from(
    [
      [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(1, [1, 0x60, 0, 1, 0x7f]),
      section(3, [1, 0]),
      section(5, [1, 0, 1]),
      section(7, [2, 3, ...Buffer.from("run"), 0, 0, 6, ...Buffer.from("memory"), 2, 0]),
      section(10, [1, body.length + 2, 0, ...body, 0x0b]),
    ].flat(),
  )
}
const bare = (name: string, body: Array<number>) => ({
  [`plugins/${name}/manifest.toml`]: `name = "${name}"\nversion = "1"\nwasm_path = "a.wasm"\n[[tools]]\nname = "run"\ndescription = "Runs"`,
  [`plugins/${name}/a.wasm`]: moduleOf(body),
})

const calling = (
  files: Parameters<typeof folder>[0],
  config: Record<string, unknown>,
  name: string,
  input: unknown = {},
) => Effect.runPromise(Effect.provide(Agent.callTool(name, input), Chela.runtime({ home: folder(files), config })))

test("the example stands in for weather under its name and receipts, until the setting is removed", async () => {
  const { url, requests } = await site()
  const chela = cli({
    config: `network.allow_private_hosts = ["127.0.0.1"]\nplugins.config.wttr.base_url = "${url}"\nweather.base_url = "${url}"\n`,
  })
  expect(await chela.run("plugins", "install", folder(wttr()))).toMatchObject({ code: 0 })
  expect(await chela.call("wttr__weather", { location: "São Paulo/x" })).toMatchObject({ output: "Sunny, +21°C" })
  expect(requests[0]?.url.pathname).toBe("/S%C3%A3o%20Paulo%2Fx")
  const plain = await chela.run("tools", "call", "wttr__weather", "--input", '{"location":"Oslo"}')
  expect(plain.stderr).toBe("")
  expect((await chela.call("wttr__weather", { location: "Nowhere" })).error).toContain("answered 404")
  expect((await chela.call("wttr__weather", {})).error).toContain("location")

  await chela.run("config", "set", "tools.replace.weather", "wttr__weather")
  const ask = () => chela.call("weather", { location: "Oslo" })
  expect(await ask()).toMatchObject({ output: "Sunny, +21°C", receipt: { tool: "weather" } })
  await chela.run("config", "unset", "tools.replace")
  expect(await ask()).toMatchObject({ output: expect.stringContaining("Now: 3°C"), receipt: { tool: "weather" } })
})

test("a plugin reaches only what it declared, and its permissions are its needs", async () => {
  const { url, requests } = await site()
  const plugins = { enabled: true, config: { wttr: { base_url: url } } }
  const network = { allow_private_hosts: ["127.0.0.1"] }
  const errorOf = async (edit: Parameters<typeof wttr>[0], config: object) =>
    (await calling(wttr(edit, "plugins/wttr/"), { plugins, ...config }, "wttr__weather", { location: "Oslo" })).error
  expect(await errorOf((text) => text, { network })).toContain("not in allowed_domains")
  expect(await errorOf(undefined, {})).toContain("private or local")
  expect(
    await errorOf((text) => text.replace('"http_client", ', "").replace("wttr.in", "127.0.0.1"), { network }),
  ).toContain("not allowed")
  expect(await errorOf(undefined, { network, audiences: { personal: { deny_services: ["Http"] } } })).toContain(
    "reaches Http",
  )
  expect(requests).toEqual([])
})

test("time and memory are limited", async () => {
  const spin = [0x03, 0x40, 0x0c, 0, 0x0b, 0x41, 0]
  // Grows by 40 pages, and traps if it could not.
  const grow = [0x41, 40, 0x40, 0, 0x41, 0x7f, 0x46, 0x04, 0x40, 0x00, 0x0b, 0x41, 0]
  const limited = (limits: object) => ({ plugins: { enabled: true, ...limits } })
  expect((await calling(bare("a", spin), limited({ timeout_secs: 1 }), "a__run")).error).toContain("Timed out")
  expect(await calling(bare("a", grow), limited({ max_memory_mb: 4 }), "a__run")).toMatchObject({ success: true })
  expect((await calling(bare("a", grow), limited({ max_memory_mb: 2 }), "a__run")).error).toContain("unreachable")
})

test("with trusted keys, only what one of them signed loads", async () => {
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" })
  const chela = cli({ files: { ...wttr(), "key.pem": key } })
  const publicKey = (await chela.run("plugins", "sign", ".", "key.pem")).stdout.trim()
  await chela.run("config", "set", "plugins.trusted_keys", JSON.stringify([publicKey]))
  expect((await chela.run("plugins", "install", folder(wttr()))).stderr).toContain("not signed")
  expect(await chela.run("plugins", "install", ".")).toMatchObject({ code: 0 })
  appendFileSync(join(chela.home, "plugins/wttr/wttr.wasm"), "\0\u0002\u0001x")
  expect((await chela.run("plugins", "--json")).json()).toEqual({
    plugins: [],
    rejected: [expect.stringContaining("changed since")],
  })
})
