import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Agent, builtins, Chela, ConfigGeneration } from "../../src/index.ts"

const runtime = (proxy: object = {}) =>
  Chela.runtime({ tools: [builtins.proxy_config, builtins.web_fetch], config: { proxy } })
const call = (input: object, approvals: "yes" | "unattended" = "yes") =>
  Agent.callTool("proxy_config", input, { approvals })
const saved = Effect.flatMap(ConfigGeneration, ({ current }) => Effect.map(current(), ({ values }) => values["proxy"]))
const address = "http://me:hunter2@127.0.0.1:9"

it.live("reads without asking, hides passwords, and asks before a change", () =>
  Effect.gen(function* () {
    expect((yield* call({}, "unattended")).data).toMatchObject({ all_proxy: "http://[REDACTED]@127.0.0.1:9" })
    expect((yield* call({ action: "list_services" }, "unattended")).data).toEqual(["tool.*", "tool.web_fetch"])
    expect((yield* call({ action: "disable" }, "unattended")).error).toContain("needs approval")
    expect(yield* saved).toEqual({ enabled: true, all_proxy: address })
  }).pipe(Effect.provide(runtime({ enabled: true, all_proxy: address }))),
)

it.live("changes only the fields that it is given", () =>
  Effect.gen(function* () {
    yield* call({ action: "set", https_proxy: address, no_proxy: "a.test, b.test" })
    yield* call({ action: "apply_env" })
    expect(yield* saved).toEqual({
      enabled: true,
      scope: "environment",
      https_proxy: address,
      no_proxy: ["a.test", "b.test"],
    })
    yield* call({ action: "disable", clear_env: true })
    yield* call({ action: "set", https_proxy: "" })
    expect(yield* saved).toEqual({ enabled: false, scope: "chela", no_proxy: ["a.test", "b.test"] })
  }).pipe(Effect.provide(runtime())),
)

it.live.each([
  { all_proxy: "ftp://127.0.0.1" },
  { all_proxy: "http://[REDACTED]@127.0.0.1:9" },
  { enabled: true },
  { all_proxy: address, scope: "services" },
])("saves nothing of %j", (fields) =>
  Effect.gen(function* () {
    expect((yield* call({ action: "set", ...fields })).success).toBe(false)
    expect(yield* saved).toEqual({})
  }).pipe(Effect.provide(runtime())),
)
