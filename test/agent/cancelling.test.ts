import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { Agent, Tool } from "../../src/index.ts"
import { echo, scripted } from "../support/agent.ts"

it.live("a cancelled turn accounts for the calls of its last reply that had ended", () => {
  const begun = Effect.unsafeMakeLatch()
  const hang = Tool.make({
    name: "hang",
    description: "Never ends.",
    input: Schema.Struct({}),
    needs: [],
    run: () => Effect.andThen(begun.open, Effect.never),
  })
  const calls = [{ name: "echo", input: { text: "a" } }, { name: "hang" }]
  return Effect.gen(function* () {
    const turn = yield* Effect.fork(Agent.run("Go.", { session: "s" }))
    yield* Effect.andThen(begun.await, Agent.cancel("s"))
    expect(yield* Fiber.join(turn)).toMatchObject({ stop: "cancelled", toolCalls: [{ name: "echo", success: true }] })
  }).pipe(Effect.provide(scripted([{ calls }], { tools: [echo, hang] }).layer))
})
