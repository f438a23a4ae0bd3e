import * as Config from "effect/Config"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { spawnSync } from "node:child_process"
import { describe, expect, it } from "@effect/vitest"
import { Journal, Tool } from "../../src/index.ts"
import { runTool } from "../../src/testing.ts"

class Wire extends Context.Tag("test/Wire")<Wire, string>() {}
class Engine extends Context.Tag("test/Engine")<Engine, string>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [Wire]
}
const about = { name: "example", description: "An example.", input: Schema.Struct({}) }

describe("a tool's signature", () => {
  it("gives its tier as a type, and makes an undeclared, unused or unprovided service a compile error", () => {
    const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "test/kernel"], {
      encoding: "utf8",
    })
    expect({ output: tsc.stdout, status: tsc.status }).toEqual({ output: "", status: 0 })
  }, 180_000)

  it("gives its tier as a value, from direct needs alone", () => {
    const kernel = Tool.make({ ...about, needs: [Engine], run: () => Engine })
    expect(kernel.spec).toMatchObject({ tier: 1, needs: ["test/Engine"], reach: ["test/Engine", "test/Wire"] })
    expect(Tool.make({ ...about, needs: [Wire], run: () => Wire }).tier).toBe(3)
    expect(Tool.make({ ...about, needs: [Engine, Journal], run: () => Effect.zipRight(Journal, Engine) }).tier).toBe(2)
  })

  it.effect("hides undeclared services and the environment at run time", () =>
    Effect.gen(function* () {
      const peek = Effect.all([Wire, Effect.serviceOption(Engine), Config.option(Config.string("PATH"))])
      const tool = Tool.make({
        ...about,
        needs: [Wire],
        run: () => Effect.map(peek, ([wire, ...hidden]) => ({ data: [wire, ...hidden.map(Option.isSome)] })),
      })
      expect((yield* runTool(tool, {})).data).toEqual(["wire", false, false])
    }).pipe(Effect.provideService(Wire, "wire"), Effect.provideService(Engine, "engine")),
  )

  it("refuses a name that providers would", () => {
    expect(() => Tool.make({ ...about, name: "a.b", needs: [], run: () => Effect.succeed("") })).toThrow("no tool name")
  })
})
