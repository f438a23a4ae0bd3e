import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Agent, builtins, Journal, ModelError, Tool } from "../../src/index.ts"
import { calling, echo, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const paid = { usage: { inputTokens: 900, outputTokens: 100 }, costUsd: 0.5 }
const endless = Array.from({ length: 20 }, (_, i) => ({ ...calling("echo", { text: `${i}` }), ...paid }))
const priced = { isPriced: true }

describe("a budget", () => {
  it.effect.each([{ session_usd: 1.5 }, { session_tokens: 3000 }, { daily_usd: 1.5 }, { daily_tokens: 2500 }])(
    "of %j stops the turn, and holds after a restart",
    (budget) =>
      Effect.gen(function* () {
        const options = { home: folder(), tools: [echo], config: { budget } }
        const run = (session: string) =>
          Effect.provide(Agent.run("Go.", { session }), scripted(endless, options, priced).layer)
        const [key = ""] = Object.keys(budget)
        expect(yield* run("s")).toMatchObject({ stop: "budget", costUsd: 1.5, text: expect.stringContaining(key) })
        expect(yield* run("s")).toMatchObject({ stop: "budget", toolCalls: [] })
        expect((yield* run("other")).toolCalls).toHaveLength(key.startsWith("daily") ? 0 : 3)
      }),
  )

  it.live.each([{ daily_usd: 1.5 }, { daily_tokens: 2500 }, { session_usd: 1.5 }])(
    "of %j is not passed by turns that begin at once, in two runtimes",
    (budget) =>
      Effect.gen(function* () {
        const options = { home: folder(), config: { budget } }
        const slow = Array(10).fill(Effect.delay(Effect.succeed({ text: "Done.", ...paid }), 50))
        const ten = Effect.all(Effect.replicate(Agent.run("Go.", { account: "shared" }), 10), { concurrency: 10 })
        const inOwnRuntime = Effect.suspend(() => Effect.provide(ten, scripted(slow, options, priced).layer))
        const answers = (yield* Effect.all([inOwnRuntime, inOwnRuntime], { concurrency: 2 })).flat()
        expect(answers.map(({ stop }) => stop).toSorted()).toEqual([
          ...Array(17).fill("budget"),
          ...Array(3).fill("completed"),
        ])
      }),
  )

  it.live("reserves for the tools of a turn's first request too", () =>
    Effect.gen(function* () {
      const wordy = Tool.view(echo, {
        name: "wordy",
        description: "word ".repeat(80_000),
        input: echo.input,
        to: (input) => input,
      })
      const reply = Effect.delay(Effect.succeed({ text: "Done.", usage: { inputTokens: 100_000 } }), 50)
      const { layer } = scripted([reply, reply], { tools: [wordy], config: { budget: { daily_tokens: 100_000 } } })
      const answers = yield* Effect.provide(
        Effect.all(Effect.replicate(Agent.run("Go."), 2), { concurrency: 2 }),
        layer,
      )
      expect(answers.map(({ stop }) => stop).toSorted()).toEqual(["budget", "completed"])
    }),
  )

  it.live("lets turns run together while it has room, and takes back what a failed one reserved", () =>
    Effect.gen(function* () {
      const second = yield* Effect.makeLatch()
      const failure = new ModelError({ reason: "rejected", message: "No." })
      const script = [failure, failure, Effect.as(second.await, "One."), Effect.as(second.open, "Two.")]
      const { layer } = scripted(script, { config: { budget: { daily_tokens: 50_000 } } })
      const two = Effect.all(Effect.replicate(Effect.either(Agent.run("Go.")), 2), { concurrency: 2 })
      expect(yield* Effect.provide(Effect.andThen(two, two), layer)).toMatchObject([
        { _tag: "Right" },
        { _tag: "Right" },
      ])
    }),
  )

  it.effect("in dollars refuses a model whose price is unknown", () => {
    const { layer, requests } = scripted(endless, { config: { budget: { daily_usd: 5 } } })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ stop, text }) =>
      expect([stop, text, requests.length]).toEqual(["budget", expect.stringContaining("price"), 0]),
    )
  })

  it.effect("never counts an unknown price as zero", () =>
    Effect.gen(function* () {
      const home = folder()
      const unpriced = scripted([{ text: "Done.", usage: { inputTokens: 1_000_000 } }], { home })
      expect((yield* Effect.provide(Agent.run("Go."), unpriced.layer)).costUsd).toBeUndefined()
      const capped = scripted(["Done."], { home, config: { budget: { daily_usd: 5 } } }, priced)
      expect((yield* Effect.provide(Agent.run("Go."), capped.layer)).stop).toBe("budget")
    }),
  )

  it.effect("counts what llm_task spends, and binds it", () => {
    const ask = { name: "llm_task", input: { prompt: "Hi" } }
    const options = { tools: [builtins.llm_task], config: { budget: { session_usd: 1 } } }
    const { layer } = scripted(
      [
        { calls: [ask], ...paid },
        { text: "Hello", ...paid },
      ],
      options,
      priced,
    )
    return Effect.gen(function* () {
      expect(yield* Agent.run("Go.", { session: "s" })).toMatchObject({ stop: "budget", costUsd: 1 })
      expect(yield* (yield* Journal).spent({ session: "s" })).toMatchObject({ pricedUsd: 1, inputTokens: 1800 })
    }).pipe(Effect.provide(layer))
  })
})
