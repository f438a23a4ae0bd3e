import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import { type Caller, currentCaller } from "../../services/Caller.ts"
import { Agent, Approvals, builtins, Journal, Sessions, Tool } from "../../src/index.ts"
import type { ScriptStep } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"
import { answeredLater, firstParked } from "../support/parking.ts"

setFlagsFromString("--expose-gc")
const collectGarbage: () => void = runInNewContext("gc")

const session = { session: "s" }
const approve = { answer: "approve", by: "local" } as const
const usage = { inputTokens: 10 }

const scene = (script: ReadonlyArray<ScriptStep>, approvals = answeredLater) => {
  const runs: Array<string> = []
  let conversation: WeakRef<Caller["log"]> | undefined
  const look = Tool.make({
    name: "look",
    description: "Look.",
    input: Schema.Struct({}),
    needs: [],
    run: () => Effect.map(currentCaller, ({ log }) => ((conversation = new WeakRef(log)), runs.push("look"), "seen")),
  })
  const launch = Tool.make({
    name: "launch",
    description: "Launch.",
    input: Schema.Struct({}),
    needs: [],
    consent: "It launches.",
    run: () => Effect.sync(() => (runs.push("launch"), "launched")),
  })
  const tools = [look, launch, echo, builtins.spawn_subagent]
  const options = { home: folder(), tools, config: { sessions: { passivate_parked_secs: 0.02 } } }
  const { layer, requests } = scripted(script, options)
  const isInMemory = () => (collectGarbage(), conversation?.deref() !== undefined)
  const passivated = Effect.zipLeft(firstParked, Effect.repeat(Effect.sleep(20), { while: isInMemory }))
  return { runs, requests, options, passivated, layer: Layer.provide(layer, approvals) }
}

const lookThenLaunch = { calls: [{ name: "look" }, { name: "launch" }], usage }

describe("a session that only waits for an approval", () => {
  it.live("leaves memory, and then goes on once as the same turn", () => {
    const script = [{ ...calling("echo", { text: "a" }), usage }, lookThenLaunch, { text: "Done.", usage }, "Next."]
    const { runs, requests, passivated, layer } = scene(script)
    const events: Array<string> = []
    return Effect.gen(function* () {
      const sessions = yield* Sessions
      const turn = yield* Effect.fork(Agent.run("Go.", { ...session, onEvent: ({ type }) => events.push(type) }))
      const { id } = yield* passivated
      const queued = yield* Effect.fork(Agent.run("And then?", session))
      expect(yield* Agent.steer("s", "Be quick.")).toBe(true)
      yield* Effect.all(Effect.replicate(Effect.either(sessions.answer(id, approve)), 3), { concurrency: 3 })
      expect(yield* Fiber.join(turn)).toMatchObject({
        text: "Done.",
        usage: { inputTokens: 30 },
        toolCalls: ["echo", "look", "launch"].map((name) => ({ name, success: true })),
      })
      expect((yield* Fiber.join(queued)).text).toBe("Next.")
      expect(runs).toEqual(["look", "launch"])
      expect(requests[2]?.messages.slice(-3).map(({ text }) => text)).toEqual(["seen", "launched", "Be quick."])
      const count = (type: string) => events.filter((each) => each === type).length
      expect(["started", "parked", "tool_call", "tool_result", "answer"].map(count)).toEqual([1, 1, 3, 3, 1])
    }).pipe(Effect.provide(layer))
  })

  it.live("goes on where it is waited for, when another runtime answers", () => {
    const { runs, options, passivated, layer } = scene([lookThenLaunch, "Done."])
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      const { id } = yield* passivated
      const answer = Effect.flatMap(Sessions, (sessions) => sessions.answer(id, approve))
      yield* Effect.promise(() => Effect.runPromise(Effect.provide(answer, scripted([], options).layer)))
      expect([(yield* Fiber.join(turn)).text, runs]).toEqual(["Done.", ["look", "launch"]])
    }).pipe(Effect.provide(layer))
  })

  it.live("can be cancelled", () => {
    const { runs, passivated, layer } = scene([lookThenLaunch])
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      yield* passivated
      expect(yield* Agent.cancel("s")).toBe(true)
      expect([(yield* Fiber.join(turn)).stop, yield* (yield* Journal).parked(), runs]).toEqual([
        "cancelled",
        [],
        ["look"],
      ])
    }).pipe(Effect.provide(layer))
  })

  it.live("reports to the parent that waits for it", () => {
    const script = [calling("spawn_subagent", { prompt: "Work." }), lookThenLaunch, "Launched.", "Done."]
    const { requests, passivated, layer } = scene(script)
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      yield* (yield* Sessions).answer((yield* passivated).id, approve)
      expect((yield* Fiber.join(turn)).text).toBe("Done.")
      expect(resultsIn(requests[3])[0]?.text).toContain("Launched.")
    }).pipe(Effect.provide(layer))
  })

  it.live("stays while its question is in front of someone", () => {
    const slowly = Layer.succeed(Approvals, { ask: () => Effect.delay(Effect.succeed(approve), 200) })
    const { runs, layer } = scene([lookThenLaunch, "Done."], slowly)
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () => expect(runs).toEqual(["look", "launch"]))
  })
})
