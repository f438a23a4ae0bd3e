import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agent, Agents, SessionModel, Sessions } from "../../src/index.ts"
import { asCaller, mockAgents, mockSessionModel, mockSessions } from "../../src/testing.ts"
import { scripted } from "../support/agent.ts"
import { contract } from "../support/contract.ts"

const ada = { owner: "ada", audience: "personal", approvals: "ask" } as const
const live = () => scripted(Array(9).fill("Done.")).layer

const history = [
  { by: "user", text: "Go." },
  { by: "agent", text: "Done." },
] as const
const seeded = { id: "s", kind: "conversation", ...ada, title: "Go.", createdAt: 0, updatedAt: 0, history } as const

contract<Sessions, []>(
  "Sessions",
  {
    live: () => Layer.provideMerge(Layer.effectDiscard(Agent.run("Go.", { ...ada, session: "s" })), live()),
    mock: () => mockSessions({ sessions: [seeded] }).layer,
  },
  (layer) =>
    it.effect("serves a conversation's owner and nobody else", () =>
      Effect.gen(function* () {
        const sessions = yield* Sessions
        const eve = { ...ada, owner: "eve" }
        const notify = (principal = eve) =>
          sessions.notify({ session: "s", key: "k", text: "Hi.", principal, wake: false })
        expect(yield* Effect.flip(notify())).toMatchObject({ reason: "unknown" })
        expect([yield* notify(ada), yield* notify(ada)]).toEqual([true, false])
        expect([(yield* sessions.list(ada, 9)).length, (yield* sessions.list(eve, 9)).length]).toEqual([1, 0])
        expect(yield* sessions.history(ada, "s", 1)).toEqual(history.slice(1))
        expect(yield* Effect.flip(sessions.answer("none", { answer: "deny", by: "ada" }))).toMatchObject({
          reason: "expired",
        })
      }).pipe(Effect.provide(layer())),
    ),
)

contract<Agents, []>("Agents", { live, mock: () => mockAgents().layer }, (layer) =>
  it.live("gives a run's result to the conversation that started it", () =>
    Effect.gen(function* () {
      const agents = yield* Agents
      const runs = yield* asCaller(agents.run([{ task: "Work.", as: "subagent" }]))
      const collect = agents.collect(
        runs.map(({ id }) => id),
        0,
      )
      expect(yield* asCaller(collect)).toMatchObject([{ state: "completed", result: "Done." }])
      expect((yield* Effect.flip(asCaller(collect, { session: "other" }))).message).toContain("started no run")
      const unknown = agents.run([{ task: "Work.", as: "delegate", agent: "nobody" }])
      expect((yield* Effect.flip(asCaller(unknown))).message).toContain("no agent named")
    }).pipe(Effect.provide(layer())),
  ),
)

contract<SessionModel, []>("SessionModel", { live, mock: () => mockSessionModel(() => "Done.").layer }, (layer) =>
  it.effect("names its model, and answers with it", () =>
    Effect.gen(function* () {
      const model = yield* SessionModel
      const both = Effect.all([model.current(), model.ask({ system: "", prompt: "Go." })])
      expect(yield* asCaller(both)).toEqual(["scripted/model", "Done."])
    }).pipe(Effect.provide(layer())),
  ),
)
