import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Agent, builtins, Chela, Tool, ToolCalls } from "../../src/index.ts"
import { mockInstalled } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"

const about = {
  description: "An example.",
  input: Schema.Struct({}),
  needs: [],
  run: () => Effect.succeed(""),
} as const
const say = calling("echo", { text: "hello" })

describe("the registry", () => {
  it.effect("loads a deferred tool for one session only", () => {
    const script = [say, calling("tool_search", { query: "repeat text" }), say, "Done.", "Hello."]
    const { layer, requests } = scripted(script, { tools: [Tool.deferred(echo), builtins.tool_search] })
    return Effect.gen(function* () {
      const { toolCalls } = yield* Agent.run("Go.")
      yield* Agent.run("Another session.")
      expect(toolCalls.map(({ success }) => success)).toEqual([false, true, true])
      expect(toolCalls[0]?.error).toContain("Load it with tool_search")
      const offered = requests.map(({ tools }) => tools.map(({ name }) => name).join())
      expect(offered).toEqual(["tool_search", "tool_search", "tool_search,echo", "tool_search,echo", "tool_search"])
    }).pipe(Effect.provide(layer))
  })

  it.effect("shows a suspended tool, and refuses to run it", () => {
    const suspend = Effect.flatMap(ToolCalls, (calls) => calls.setAvailability(["echo"], "suspended"))
    const pause = Tool.make({ ...about, name: "pause", needs: [ToolCalls], run: () => Effect.as(suspend, "") })
    const { layer, requests } = scripted([calling("pause"), say, "Done."], { tools: [echo, pause] })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () => {
      expect(requests[1]?.tools.map(({ name }) => name)).toContain("echo")
      expect(resultsIn(requests[2])[1]?.text).toContain("suspended")
    })
  })

  it.effect("gives each tool the first status that applies", () => {
    const gates = [{ key: "tools.catalog" }]
    const prerequisites = [{ programs: ["absent"], install: "apt install absent" }]
    const tools = [
      Tool.make({ ...about, name: "a", gates, prerequisites }),
      Tool.make({ ...about, name: "b", gates, prerequisites }),
      Tool.make({ ...about, name: "c", prerequisites }),
      Tool.make({ ...about, name: "d" }),
    ]
    return Effect.gen(function* () {
      const listed = yield* Agent.tools({ onlyTools: ["b", "c", "d"] })
      expect(listed.map(({ status }) => status)).toEqual(["blocked", "disabled", "missing", "enabled"])
      expect((yield* Agent.callTool("c", {})).error).toContain("apt install absent")
    }).pipe(Effect.provide(Layer.provide(Chela.layer({ tools }), mockInstalled(["absent"]).layer)))
  })

  it.effect("does not tell the model that a blocked tool exists", () => {
    const { layer, requests } = scripted([say, "Done."], { tools: [echo], onlyTools: [] })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ toolCalls }) => {
      expect(requests[0]?.tools).toEqual([])
      expect(toolCalls[0]?.error).toBe('There is no tool named "echo".')
    })
  })
})
