import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { ConfigError } from "../../services/ConfigGeneration.ts"
import { Models } from "../../services/Models.ts"
import { builtins } from "../../src/index.ts"
import { mock, mockConfigGeneration, mockSessionModel, mockToolCalls } from "../../src/testing.ts"
import { caller } from "./support.ts"

const unwritable = new ConfigError({ message: "The config cannot be written." })
const models = mock(Models, {
  resolve: () => Effect.dieMessage("No model is asked"),
  providers: () => Effect.succeed([{ name: "local", isReady: true, models: [] }]),
})

it("model_routing_config adds, shows and removes models, scenarios and agents", async () => {
  const call = caller(Layer.merge(mockConfigGeneration().layer, models.layer))(builtins.model_routing_config)
  const shown = async () => JSON.parse(await call({ action: "get" }))
  await call({ action: "set_default", model: "local/a", temperature: 0.2 })
  await call({ action: "upsert_scenario", hint: "code", model: "local/b", keywords: "bug" })
  await call({ action: "upsert_agent", name: "x", model: "local/c", allowed_tools: [] })
  expect(await shown()).toMatchObject({
    main: "local/a",
    settings: { "local/a": { temperature: 0.2 } },
    routes: { code: { model: "local/b", keywords: ["bug"] } },
    agents: { x: { model: "local/c", allowed_tools: [] } },
  })
  expect(await call({ action: "list_hints" })).toBe('["code"]')
  await call({ action: "remove_scenario", hint: "code" })
  await call({ action: "remove_agent", name: "x" })
  const { routes, agents } = await shown()
  expect([routes, agents]).toEqual([{}, {}])
})

it.each([
  [{ action: "set_default", model: "other/a" }, "Those are: local."],
  [{ action: "upsert_scenario", model: "local/a" }, "Give a hint."],
  [{ action: "remove_scenario", hint: "x" }, "There is no routing.routes.x."],
  [{ action: "upsert_agent", name: "x", temperature: 1 }, "Give the model that the temperature is for."],
  [{ action: "remove_agent", name: "x" }, "There is no agents.x."],
  [{ action: "get", temperature: 3 }, "temperature"],
  [{ action: "list_hints", api_key: "k" }, "api_key"],
])("model_routing_config refuses %j", async (input, why) => {
  const call = caller(Layer.merge(mockConfigGeneration().layer, models.layer))(builtins.model_routing_config)
  expect(await call(input)).toMatch(new RegExp(`^! .*${why}`, "s"))
})

it("proxy_config hides a password, stops using the environment, and reports a config that it cannot save", async () => {
  const config = mockConfigGeneration({
    proxy: { enabled: true, scope: "environment", all_proxy: "http://a:b@p.test" },
  })
  const call = caller(Layer.merge(config.layer, mockToolCalls().layer))(builtins.proxy_config)
  await call({ action: "clear_env" })
  const shown = await call({ action: "get" })
  expect(JSON.parse(shown)).toMatchObject({
    enabled: true,
    scope: "chela",
    all_proxy: expect.stringMatching(/@p\.test$/),
  })
  expect(shown).not.toContain("a:b")
  for (const action of ["disable", "apply_env", "clear_env"]) {
    config.fail("update", unwritable)
    expect(await call({ action })).toBe(`! ${unwritable.message}`)
  }
  expect(await call({ action: "get" })).toBe(shown)
  for (const action of ["get", "list_services"]) expect(await call({ action, scope: "all" })).toMatch(/^! .*scope/s)
})

it.each(["get", "list_model_providers"])("model_switch %s names a parameter that it does not have", async (action) =>
  expect(await caller(mockSessionModel().layer)(builtins.model_switch)({ action, provider: "a" })).toMatch(
    /^! .*provider/s,
  ),
)
