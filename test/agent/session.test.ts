import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Agent, Journal, ModelError, Sessions, Tool } from "../../src/index.ts"
import { mockJournal } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const session = { session: "s" }
const principal = { owner: "local", audience: "personal", approvals: "ask" } as const
const notice = { ...session, key: "job:1", text: "The job ended.", principal }

/** A tool with side effects that runs until it is let go. */
const heldTool = () => {
  const started = Effect.unsafeMakeLatch()
  const released = Effect.unsafeMakeLatch()
  const run = () => Effect.as(Effect.andThen(started.open, released.await), "let go")
  const tool = Tool.make({ name: "hold", description: "Wait.", input: Schema.Struct({}), needs: [], run })
  return { tool, started: started.await, release: released.open }
}

describe("a session", () => {
  it.effect("resumes by id in a later runtime", () =>
    Effect.gen(function* () {
      const options = { home: folder(), tools: [echo] }
      const first = scripted([calling("echo", { text: "kept" }), "One."], options)
      const second = scripted(["Two."], options)
      yield* Effect.provide(Agent.run("First.", session), first.layer)
      yield* Effect.provide(Agent.run("Second.", session), second.layer)
      expect(second.requests[0]?.messages.map(({ text }) => text)).toEqual(["First.", "", "kept", "One.", "Second."])
    }),
  )

  it.effect("gives a result to each call that a crash left open, and runs none again", () =>
    Effect.gen(function* () {
      const who = { owner: "local", audience: "personal" } as const
      const calls = ["a", "b"].map((id) => ({ id, name: "echo", arguments: '{"text":"ran"}' }))
      const usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }
      const journal = mockJournal([
        {
          header: { id: "s", kind: "conversation", title: "", ...who },
          events: [
            { type: "user", message: { role: "user", text: "Go." } },
            { type: "assistant", message: { role: "assistant", text: "", calls, model: "scripted/model" }, usage },
            { type: "intent", facts: { ...who, callId: "a", tool: "echo", origin: "model", authority: "", input: "" } },
          ],
        },
      ])
      const { layer, requests } = scripted(["Done."], { tools: [echo] })
      yield* Effect.provide(Agent.run("Go on.", session), Layer.provide(layer, journal.layer))
      expect(resultsIn(requests[0]).map(({ text }) => text)).toEqual([
        expect.stringContaining("outcome unknown"),
        expect.stringContaining("before it had any effect"),
      ])
      expect(journal.sessions.get("s")?.receipts.map(({ outcome }) => outcome)).toEqual(["unknown", "interrupted"])
    }),
  )

  it.effect.each(["cancel", "interrupt"])("stops on %s, and goes on with a valid history", (how) => {
    const { tool, started } = heldTool()
    const script = [{ calls: [{ name: "hold" }, { name: "hold" }] }, "Done."]
    const { layer, requests } = scripted(script, { tools: [tool] })
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      yield* started
      if (how === "interrupt") yield* Fiber.interrupt(turn)
      else expect([yield* Agent.cancel("s"), (yield* Fiber.join(turn)).stop]).toEqual([true, "cancelled"])
      yield* Agent.run("Again.", session)
      expect(requests[1]?.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool", "user"])
      const receipts = yield* (yield* Journal).receipts("s")
      expect(receipts.map(({ outcome }) => outcome)).toEqual(["unknown", "interrupted"])
    }).pipe(Effect.provide(layer))
  })

  it.effect("takes steering at the next step, and queues other prompts", () => {
    const { tool, started, release } = heldTool()
    const { layer, requests } = scripted([calling("hold"), "One.", "Two."], { tools: [tool] })
    return Effect.gen(function* () {
      const first = yield* Effect.fork(Agent.run("First.", session))
      yield* started
      const second = yield* Effect.fork(Agent.run("Second.", session))
      expect(yield* Agent.steer("s", "Change course.")).toBe(true)
      yield* release
      expect((yield* Fiber.joinAll([first, second])).map(({ text }) => text)).toEqual(["One.", "Two."])
      expect(requests.map(({ messages }) => messages.at(-1)?.text)).toEqual(["First.", "Change course.", "Second."])
      expect(yield* Agent.steer("s", "Too late.")).toBe(false)
    }).pipe(Effect.provide(layer))
  })

  it.effect("takes a notice once for each key, in the running turn", () => {
    const { tool, started, release } = heldTool()
    const { layer, requests } = scripted([calling("hold"), "One."], { tools: [tool] })
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("First.", session))
      yield* started
      const notify = (yield* Sessions).notify({ ...notice, wake: true })
      expect([yield* notify, yield* notify]).toEqual([true, false])
      yield* release
      yield* Fiber.join(turn)
      expect(yield* notify).toBe(false)
      expect(requests.map(({ messages }) => messages.at(-1)?.text)).toEqual(["First.", "The job ended."])
    }).pipe(Effect.provide(layer))
  })

  it.effect("keeps a notice that wakes nothing for the next turn, in any runtime", () =>
    Effect.gen(function* () {
      const options = { home: folder() }
      const notify = Effect.flatMap(Sessions, (sessions) => sessions.notify({ ...notice, wake: false }))
      const later = scripted(["Two.", "Three."], options)
      yield* Effect.provide(Effect.andThen(Agent.run("First.", session), notify), scripted(["One."], options).layer)
      yield* Effect.provide(Effect.andThen(Agent.run("Second.", session), notify), later.layer)
      yield* Effect.provide(Agent.run("Third.", session), later.layer)
      const texts = later.requests[1]?.messages.map(({ text }) => text)
      expect(texts).toEqual(["First.", "One.", "The job ended.", "Second.", "Two.", "Third."])
    }),
  )

  it.live("wakes in the runtime that holds it, for a notice from another", () =>
    Effect.gen(function* () {
      const options = { home: folder() }
      const woken = yield* Effect.makeLatch()
      const holder = scripted(["One.", Effect.as(woken.open, "Seen.")], options)
      const notify = Effect.flatMap(Sessions, (sessions) => sessions.notify({ ...notice, wake: true }))
      const elsewhere = Effect.promise(() => Effect.runPromise(Effect.provide(notify, scripted([], options).layer)))
      const scene = [Agent.run("First.", session), elsewhere, woken.await]
      yield* Effect.provide(Effect.all(scene), holder.layer)
      expect(holder.requests[1]?.messages.at(-1)?.text).toBe("The job ended.")
    }),
  )

  it.effect("keeps the prompt when the model fails", () => {
    const { layer, requests } = scripted([new ModelError({ reason: "unavailable", message: "Down." }), "Done."])
    return Effect.gen(function* () {
      expect(yield* Effect.flip(Agent.run("First.", session))).toMatchObject({ reason: "unavailable" })
      yield* Agent.run("Second.", session)
      expect(requests[1]?.messages.map(({ text }) => text)).toEqual(["First.", "Second."])
    }).pipe(Effect.provide(layer))
  })

  it.effect.each([{ owner: "other" }, { audience: "team" }] as const)("is closed to %j", (other) =>
    Effect.gen(function* () {
      yield* Agent.run("Mine.", session)
      expect(yield* Effect.flip(Agent.run("Tell me.", { ...session, ...other }))).toMatchObject({ reason: "foreign" })
    }).pipe(Effect.provide(scripted(["Done."]).layer)),
  )

  it.effect.each([
    [" \n", "s"],
    ["Go.", ""],
    ["Go.", "a\nb"],
  ] as const)("refuses the prompt and id %j", ([prompt, id]) =>
    Effect.map(Effect.flip(Effect.provide(Agent.run(prompt, { session: id }), scripted([]).layer)), (error) =>
      expect(error).toMatchObject({ reason: "invalid" }),
    ),
  )
})
