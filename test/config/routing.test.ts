import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { modelServer } from "../support/modelServer.ts"

const setUp = async (rest = "") => {
  const server = await modelServer(({ body }) =>
    [body.model, body.temperature].filter((each) => each !== undefined).join(" "),
  )
  const config = `[models]\nmain = { model = "local/main", max_output_tokens = 99 } # mine\n\n[models.providers.local]\nbase_url = "${server.baseUrl}"\n\n${rest}`
  const { run, call, home } = cli({ config })
  return {
    config,
    call,
    change: (input: object) => call("model_routing_config", input, "--yes"),
    modelFor: async (...args: ReadonlyArray<string>) => {
      const { stdout, stderr, code } = await run("run", ...args)
      return code === 0 ? stdout.trim() : stderr
    },
    get: async (key: string) => (await run("config", "get", key, "--json")).json(),
    saved: () => readFileSync(join(home, "config.toml"), "utf8"),
  }
}

it("asks before a change, and saves none that cannot work", async () => {
  const { call, change, saved, config } = await setUp()
  expect((await call("model_routing_config", { action: "set_default", model: "local/b" })).error).toContain(
    "needs approval",
  )
  expect((await change({ action: "set_default", model: "anthropic/b" })).error).toContain("with a key")
  expect((await change({ action: "upsert_scenario", hint: "new" })).error).toContain("needs a model")
  expect((await change({ action: "upsert_agent", name: "a", temperature: 1 })).success).toBe(false)
  expect((await call("model_routing_config", {})).data).toMatchObject({ main: { model: "local/main" } })
  expect(saved()).toBe(config)
  await change({ action: "set_default", model_provider: "local", model: "next" })
  expect(saved()).toBe(config.replace("local/main", "local/next"))
})

it("sets a model's temperature, which then goes with each request to it", async () => {
  const { change, modelFor } = await setUp()
  await change({ action: "upsert_agent", name: "a", model: "local/v1.5", temperature: 0 })
  expect([await modelFor("Hi", "--agent", "a"), await modelFor("Hi")]).toEqual(["v1.5 0", "main"])
})

it("routes a prompt by its text or its hint, unless a model is named", async () => {
  const { change, modelFor } = await setUp()
  await change({ action: "upsert_scenario", hint: "code", model: "local/coder", keywords: "bug, refactor" })
  await change({
    action: "upsert_scenario",
    hint: "quick",
    model: "local/small",
    patterns: ["?"],
    max_length: 9,
    priority: 1,
  })
  const asked = [
    ["A BUG"],
    ["A bug?"],
    ["Is this a bug?"],
    ["Hello"],
    ["Hi", "--model", "hint:code"],
    ["A bug", "--model", "local/x"],
  ]
  expect(await Promise.all(asked.map((args) => modelFor(...args)))).toEqual([
    "coder",
    "small",
    "coder",
    "main",
    "coder",
    "x",
  ])
  await change({ action: "upsert_scenario", hint: "code", remove_classification: true })
  expect(await modelFor("A bug")).toBe("main")
  await change({ action: "remove_scenario", hint: "code" })
  expect(await modelFor("Hi", "--model", "hint:code")).toContain('no route "code"')
})

it("updates part of an agent, and copies a shared profile before it changes it", async () => {
  const shared = '# Careful.\n[risk_profiles.safe]\nlevel = "readonly" # always\n'
  const { change, get, saved, modelFor } = await setUp(
    `${shared}\n[agents.a]\nrisk_profile = "safe"\n\n[agents.b]\nrisk_profile = "safe"\n`,
  )
  await change({ action: "upsert_agent", name: "a", model: "local/own" })
  expect(await get("agents.a")).toMatchObject({ model: "local/own", risk_profile: "safe" })
  await change({ action: "upsert_agent", name: "a", allowed_tools: "file_list" })
  await change({ action: "upsert_agent", name: "a", allowed_tools: ["file_read"] })
  const profiles = await get("risk_profiles")
  expect(Object.keys(profiles)).toEqual(["safe", "a"])
  expect([profiles.a.level, profiles.a.allowed_tools, profiles.safe.allowed_tools]).toEqual([
    "readonly",
    ["file_read"],
    undefined,
  ])
  expect(saved()).toContain(shared)
  expect([await modelFor("Hi", "--agent", "a"), await modelFor("Hi", "--agent", "b")]).toEqual(["own", "main"])
  await change({ action: "remove_agent", name: "a" })
  await change({ action: "upsert_agent", name: "c" })
  expect(Object.keys(await get("agents"))).toEqual(["b", "c"])
})
