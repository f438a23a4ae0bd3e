import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Prompt, Session } from "../../src/actors/sessionMessages.ts"
import { Actors, Tool } from "../../src/index.ts"
import type { ScriptStep } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const principal = { owner: "local", audience: "personal", approvals: "yes" } as const

const send = (turnId: string, setup: Prompt["setup"] = {}) =>
  Effect.flatMap(Actors, (actors) =>
    actors.ask(Session, "s", new Prompt({ turnId, text: `Do ${turnId}`, kind: "conversation", principal, setup })),
  )

/** Hosts that share a home, one after another. A host that `stall`s is stopped there. */
const hosts = () => {
  const stalled = Effect.unsafeMakeLatch()
  const stall = Effect.andThen(stalled.open, Effect.never)
  const state = { launches: 0 }
  const launch = Tool.make({
    name: "launch",
    description: "Launch.",
    input: Schema.Struct({}),
    needs: [],
    run: () => Effect.suspend(() => (state.launches++, stall)),
  })
  const options = { home: folder(), tools: [echo, launch] }
  const host = (script: ReadonlyArray<ScriptStep>) => scripted(script, options)
  const cutOff = (script: ReadonlyArray<ScriptStep>, turnId: string) =>
    Effect.provide(
      Effect.all([stalled.close, Effect.forkDaemon(Effect.exit(send(turnId))), stalled.await]),
      host(script).layer,
    )
  return { stall, state, host, cutOff }
}

describe("a prompt that is sent again", () => {
  it.live.each([
    { setup: {}, last: { text: "Done.", usage: { inputTokens: 7 } } },
    { setup: { schema: { type: "object" } }, last: calling("structured_output", { a: 1 }) },
  ])("gets the answer that it had, from the journal: $setup", ({ setup, last }) =>
    Effect.gen(function* () {
      const { host } = hosts()
      const script = [calling("echo", { text: "x" }), last, "Later."]
      const first = yield* Effect.provide(Effect.zipLeft(send("a", setup), send("b")), host(script).layer)
      const { layer, requests } = host([])
      expect(first.stop).toBe("completed")
      expect([yield* Effect.provide(send("a", setup), layer), requests]).toEqual([first, []])
    }),
  )

  it.live("goes on where it was cut off, and does not run the call in progress again", () =>
    Effect.gen(function* () {
      const { state, host, cutOff } = hosts()
      yield* cutOff([calling("launch")], "a")
      const { layer, requests } = host(["Checked."])
      const answer = yield* Effect.provide(send("a"), layer)
      expect(answer).toMatchObject({
        stop: "completed",
        text: "Checked.",
        toolCalls: [{ name: "launch", success: false }],
      })
      expect(requests[0]?.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool"])
      expect([resultsIn(requests[0])[0]?.text, state.launches]).toEqual([expect.stringContaining("outcome unknown"), 1])
    }),
  )

  it.live("is refused once the session has gone on without it, or it has been cut off three times", () =>
    Effect.gen(function* () {
      const { stall, host, cutOff } = hosts()
      const refusal = (turnId: string) => Effect.provide(Effect.flip(send(turnId)), host([]).layer)
      yield* cutOff([stall], "a")
      for (let i = 0; i < 3; i++) yield* cutOff([stall], "b")
      expect((yield* refusal("a")).message).toContain("gone on without it")
      expect((yield* refusal("b")).message).toContain("interrupted 3 times")
    }),
  )
})
