import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Agent, Journal, Sessions, Tool } from "../../src/index.ts"
import type { ScriptStep } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"
import { answeredLater, firstParked, untilShutdown } from "../support/parking.ts"

const session = { session: "s" }
const approve = { answer: "approve", by: "local" } as const

/** Runtimes that share a home, with a tool that asks first and counts its runs. */
const scene = (config = {}) => {
  const runs: Array<string> = []
  const consent = { text: "It launches." }
  const launch = Tool.make({
    name: "launch",
    description: "Launch.",
    input: Schema.Struct({ what: Schema.String }),
    needs: [],
    consent: () => consent.text,
    run: ({ what }) => Effect.sync(() => `launched ${runs.push(what)}`),
  })
  const options = { home: folder(), tools: [launch, echo], config }
  const runtime = (script: ReadonlyArray<ScriptStep>) => {
    const { layer, requests } = scripted(script, options)
    return { requests, layer: Layer.provide(layer, answeredLater) }
  }
  const calls = [
    { name: "echo", input: { text: "before" } },
    { name: "launch", input: { what: "a" } },
    { name: "echo", input: { text: "after" } },
  ]
  const parkThenStop = untilShutdown(
    Agent.run("Go.", { ...session, instructions: "Be brief." }),
    runtime([{ calls }]).layer,
  )
  return { runs, consent, runtime, parkThenStop }
}

describe("a call that waits for approval", () => {
  it.live("survives a restart, and resumes exactly once with the rest of its reply", () =>
    Effect.gen(function* () {
      const { runs, runtime, parkThenStop } = scene()
      const call = yield* parkThenStop
      const { layer, requests } = runtime(["Launched."])
      yield* Effect.gen(function* () {
        const sessions = yield* Sessions
        expect(yield* sessions.parked()).toMatchObject([{ id: call.id, tool: "launch", input: { what: "a" } }])
        const presses = yield* Effect.all(Effect.replicate(Effect.either(sessions.answer(call.id, approve)), 3), {
          concurrency: 3,
        })
        expect(presses.map((each) => (each._tag === "Left" ? each.left : "taken"))).toMatchObject([
          "taken",
          { reason: "expired" },
          { reason: "expired" },
        ])
        expect(yield* sessions.settled("s")).toMatchObject({ text: "Launched." })
        expect(yield* sessions.parked()).toEqual([])
        expect((yield* (yield* Journal).receipts("s")).map(({ outcome }) => outcome)).toEqual(
          Array(3).fill("succeeded"),
        )
      }).pipe(Effect.provide(layer))
      expect(runs).toEqual(["a"])
      expect(resultsIn(requests[0]).map(({ text }) => text)).toEqual(["before", "launched 1", "after"])
      expect(requests[0]?.system).toContain("Be brief.")
    }),
  )

  it.live("stays open when someone without the right answers", () => {
    const { runs, runtime } = scene({ sessions: { approvers: ["boss"] } })
    return Effect.gen(function* () {
      const sessions = yield* Sessions
      const turn = yield* Effect.fork(Agent.run("Go.", { ...session, owner: "ann" }))
      const { id } = yield* firstParked
      expect(yield* Effect.flip(sessions.answer(id, { ...approve, by: "bob" }))).toMatchObject({
        reason: "not_entitled",
      })
      expect([runs, (yield* sessions.parked()).length]).toEqual([[], 1])
      yield* sessions.answer(id, { ...approve, by: "boss" })
      yield* Fiber.join(turn)
      expect(yield* (yield* Journal).receipts("s")).toMatchObject([{ authority: "approved by boss (once)" }])
    }).pipe(Effect.provide(runtime([calling("launch", { what: "a" }), "Done."]).layer))
  })

  it.live("takes a denial from another runtime while its own still waits", () => {
    const { runs, runtime } = scene()
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      const { id } = yield* firstParked
      const deny = Effect.flatMap(Sessions, (sessions) => sessions.answer(id, { answer: "deny", by: "local" }))
      yield* Effect.promise(() => Effect.runPromise(Effect.provide(deny, runtime([]).layer)))
      expect((yield* Fiber.join(turn)).toolCalls).toMatchObject([{ error: expect.stringContaining("denied") }])
      expect(runs).toEqual([])
    }).pipe(Effect.provide(runtime([calling("launch", { what: "a" }), "Stopped."]).layer))
  })

  it.live("holds notices back after a restart, and expires when a new message comes", () =>
    Effect.gen(function* () {
      const { runs, runtime, parkThenStop } = scene()
      const { id, principal } = yield* parkThenStop
      const { layer, requests } = runtime(["Fine."])
      yield* Effect.gen(function* () {
        const sessions = yield* Sessions
        yield* sessions.notify({ ...session, key: "k", text: "A job ended.", principal, wake: true })
        expect([yield* sessions.settled("s"), (yield* sessions.parked()).length]).toEqual([undefined, 1])
        yield* Agent.run("Never mind.", session)
        expect(yield* Effect.flip(sessions.answer(id, approve))).toMatchObject({ reason: "expired" })
      }).pipe(Effect.provide(layer))
      expect(runs).toEqual([])
      expect(requests[0]?.messages.slice(-2).map(({ text }) => text)).toEqual(["A job ended.", "Never mind."])
    }),
  )

  it.live("asks again when the question has changed since it was put", () =>
    Effect.gen(function* () {
      const { runs, consent, runtime, parkThenStop } = scene()
      const { id } = yield* parkThenStop
      consent.text = "It launches, and costs money."
      const again = Effect.andThen(
        Effect.flatMap(Sessions, (sessions) => sessions.answer(id, approve)),
        firstParked,
      )
      expect((yield* Effect.provide(again, runtime([]).layer)).reason).toContain("costs money")
      expect(runs).toEqual([])
    }),
  )

  it.live("expires when its turn is cancelled", () => {
    const { runtime } = scene()
    return Effect.gen(function* () {
      yield* Effect.fork(Agent.run("Go.", session))
      const { id } = yield* firstParked
      yield* Agent.cancel("s")
      expect(yield* Effect.flip((yield* Sessions).answer(id, approve))).toMatchObject({ reason: "expired" })
      expect(yield* (yield* Journal).receipts("s")).toMatchObject([{ outcome: "interrupted" }])
    }).pipe(Effect.provide(runtime([calling("launch", { what: "a" })]).layer))
  })

  it.live("is asked about in a turn that a notice starts, whatever was approved in advance", () => {
    const { runs, runtime } = scene()
    return Effect.gen(function* () {
      const principal = { owner: "local", audience: "personal", approvals: "yes" } as const
      yield* Agent.run("Go.", { ...session, ...principal })
      yield* (yield* Sessions).notify({ ...session, key: "k", text: "A job ended.", principal, wake: true })
      expect([(yield* firstParked).tool, runs]).toEqual(["launch", []])
    }).pipe(Effect.provide(runtime(["Done.", calling("launch", { what: "a" })]).layer))
  })

  it.live("is denied at once when nobody attends the turn", () => {
    const { runtime } = scene()
    const turn = Agent.run("Go.", { approvals: "unattended" })
    return Effect.map(
      Effect.provide(turn, runtime([calling("launch", { what: "a" }), "Blocked."]).layer),
      ({ toolCalls }) => expect(toolCalls[0]?.error).toContain("Missing grant"),
    )
  })
})
