import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Database } from "../../layers/stores/Database.ts"
import { journalTables } from "../../layers/stores/journalTables.ts"
import {
  Agent,
  Agents,
  builtins,
  deleteSession,
  Journal,
  ModelError,
  type ModelRequest,
  Sessions,
  Tool,
} from "../../src/index.ts"
import type { ScriptStep } from "../../src/testing.ts"
import { calling, echo, resultsIn, scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"
import { answeredLater, firstParked, untilShutdown } from "../support/parking.ts"

const session = { session: "s" }
const launch = Tool.make({
  name: "launch",
  description: "Launch.",
  input: Schema.Struct({ what: Schema.optional(Schema.String) }),
  needs: [],
  consent: "It launches.",
  run: () => Effect.succeed("launched"),
})
const { spawn_subagent, check_agent_run, delegate, send_message_to_peer, memory_store, memory_recall, model_switch } =
  builtins
const tools = [
  echo,
  launch,
  spawn_subagent,
  check_agent_run,
  delegate,
  send_message_to_peer,
  memory_store,
  memory_recall,
  model_switch,
]
const definition = (name: string, more = "") =>
  `---\nname: ${name}\ndescription: Use when: asked\n${more}---\nYou are ${name}.`
const files = {
  "agents/critic.md": definition("critic", "tools: [echo]\n"),
  "agents/doer.md": `\uFEFF${definition("doer").replaceAll("\n", "\r\n").replace("name: ", "name:\u00a0")}`,
  "agents/hidden.md": definition("hidden", "visibility: internal\n"),
  "agents/broken.md": "---\nname: broken\n---\nText",
}

const isChild = ({ system }: ModelRequest) => system.includes("You are a subagent")
const noticesIn = (request: ModelRequest | undefined) =>
  (request?.messages ?? []).flatMap(({ text }) => (text.includes("A subagent has ended") ? text : []))
const runIdIn = (request: ModelRequest) => /run_\w+/.exec(resultsIn(request)[0]?.text ?? "")?.[0]
const inBackground = calling("spawn_subagent", { prompt: "Work.", background: true })

/** A runtime whose model follows one script for the parent and another for its children. */
const family = (
  parent: ReadonlyArray<ScriptStep>,
  children: ReadonlyArray<ScriptStep>,
  settings: { home?: string; config?: Record<string, unknown> } = {},
) => {
  const left = [[...parent], [...children]]
  const next = (request: ModelRequest) => {
    const step =
      left[Number(isChild(request))]?.shift() ?? new ModelError({ reason: "rejected", message: "No step is left." })
    return typeof step === "function" ? step(request) : step
  }
  const home = settings.home ?? folder(files)
  const { layer, requests } = scripted(Array(100).fill(next), { tools, ...settings, home })
  return {
    home,
    layer: Layer.provide(layer, answeredLater),
    parents: () => requests.filter((each) => !isChild(each)),
    children: () => requests.filter(isChild),
  }
}

describe("a subagent", () => {
  it.live("reports to the waiting call and nowhere else, with no history and fewer tools", () => {
    const { layer, home, parents, children } = family(
      [calling("spawn_subagent", { prompt: "Work." }), "One.", "Two."],
      ["Found it."],
    )
    return Effect.gen(function* () {
      yield* Agent.run("A private matter.", session)
      yield* Agent.run("Next.", session)
      expect(resultsIn(parents()[1])[0]?.text).toMatch(/completed.\nFound it\./)
      expect(noticesIn(parents()[2])).toEqual([])
      expect(children()[0]?.messages.map(({ text }) => text)).toEqual(["Work."])
      expect(children()[0]?.tools.map(({ name }) => name)).toEqual(["echo", "launch", "memory_recall"])
      const [run = ""] = readdirSync(join(home, "subagents"))
      expect(readFileSync(join(home, "subagents", run, "result.md"), "utf8")).toBe("Found it.\n")
      expect(yield* (yield* Journal).list({ limit: 9 })).toHaveLength(1)
      expect(yield* Effect.flip(Agent.run("Hi.", { session: run }))).toMatchObject({ reason: "foreign" })
    }).pipe(Effect.provide(layer))
  })

  it.live("that ends while its parent is busy tells it once, in the same turn", () =>
    Effect.gen(function* () {
      const parentIsBusy = yield* Effect.makeLatch()
      const busy = Effect.as(Effect.andThen(parentIsBusy.open, Effect.sleep(200)), "Meanwhile.")
      const { layer, parents } = family(
        [inBackground, busy, "Seen.", "Later."],
        [Effect.as(parentIsBusy.await, "Found it.")],
      )
      const turns = Effect.all([Agent.run("Go.", { ...session, awaitChildren: true }), Agent.run("Next.", session)])
      expect((yield* Effect.provide(turns, layer)).map(({ text }) => text)).toEqual(["Seen.", "Later."])
      expect(noticesIn(parents().at(-1))).toEqual([expect.stringContaining("Found it.")])
    }),
  )

  it.live("wakes an idle parent", () =>
    Effect.gen(function* () {
      const [go, woken] = [yield* Effect.makeLatch(), yield* Effect.makeLatch()]
      const { layer, parents } = family(
        [inBackground, "Started.", Effect.as(woken.open, "Seen.")],
        [Effect.as(go.await, "Found it.")],
      )
      yield* Effect.provide(Effect.all([Agent.run("Go.", session), go.open, woken.await]), layer)
      expect(noticesIn(parents()[2])).toHaveLength(1)
    }),
  )

  it.live("that is running at a restart is reported as lost, once, and not run again", () =>
    Effect.gen(function* () {
      const working = yield* Effect.makeLatch()
      const first = family([inBackground, "Started."], [Effect.andThen(working.open, Effect.never)])
      yield* Effect.provide(Effect.andThen(Agent.run("Go.", session), working.await), first.layer)
      const later = family(["One.", "Two."], [], first)
      yield* Effect.provide(Agent.run("News?", session), later.layer)
      yield* Effect.provide(
        Effect.andThen(
          Effect.flatMap(Agents, (agents) => agents.recover()),
          Agent.run("More?", session),
        ),
        later.layer,
      )
      expect(noticesIn(later.parents()[1])).toEqual([expect.stringContaining("failed (owner_restarted)")])
      expect(later.children()).toEqual([])
    }),
  )

  it.live.each([true, false])("parks across a restart and then reports once (background: %s)", (background) =>
    Effect.gen(function* () {
      const first = family(
        [calling("spawn_subagent", { prompt: "Work.", background }), "Started."],
        [calling("launch")],
      )
      const call = yield* untilShutdown(Agent.run("Go.", session), first.layer)
      const later = family(["Seen."], ["It is launched."], first)
      yield* Effect.gen(function* () {
        const sessions = yield* Sessions
        expect(yield* (yield* Agents).recover()).toBe(0)
        yield* sessions.answer(call.id, { answer: "approve", by: "local" })
        yield* sessions.settled(call.sessionId)
        expect(yield* sessions.settled("s")).toMatchObject({ text: "Seen." })
      }).pipe(Effect.provide(later.layer))
      expect(resultsIn(later.children()[0])[0]?.text).toBe("launched")
      expect(noticesIn(later.parents()[0])).toEqual([expect.stringContaining("It is launched.")])
    }),
  )

  it.live("whose park cannot be read after a restart ends as park_damaged", () =>
    Effect.gen(function* () {
      const first = family([inBackground, "Started."], [calling("launch")])
      const { id, sessionId } = yield* untilShutdown(Agent.run("Go.", session), first.layer)
      const later = family(["Seen."], [], first)
      yield* Effect.gen(function* () {
        const cut = "UPDATE events SET body = '{' WHERE session = ?"
        yield* (yield* Database).store("journal", journalTables).write((query) => query(cut, [sessionId]))
        const sessions = yield* Sessions
        yield* sessions.answer(id, { answer: "approve", by: "local" })
        expect((yield* Effect.flip(sessions.settled(sessionId))).message).toContain("damaged")
        yield* sessions.settled("s")
        expect(yield* sessions.parked()).toEqual([])
      }).pipe(Effect.provide(later.layer))
      expect(noticesIn(later.parents()[0])).toEqual([expect.stringContaining("failed (park_damaged)")])
    }),
  )

  it.live("keeps the text that the output limit cut off", () => {
    const { layer, home } = family(
      [calling("spawn_subagent", { prompt: "Work." }), "Done."],
      [{ text: "Half", stop: "length" }],
    )
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () => {
      const [run = ""] = readdirSync(join(home, "subagents"))
      expect(readFileSync(join(home, "subagents", run, "artifacts/truncated-output.md"), "utf8")).toBe("Half\n")
    })
  })

  it.live("that was left parked can be cancelled", () =>
    Effect.gen(function* () {
      const first = family([inBackground, "Started."], [calling("launch")])
      const { sessionId: run_id } = yield* untilShutdown(Agent.run("Go.", session), first.layer)
      const later = family(
        [calling("check_agent_run", { run_id }), calling("check_agent_run", { run_id, cancel: true }), "Done."],
        [],
        first,
      )
      const left = Effect.andThen(
        Agent.run("Stop it.", session),
        Effect.flatMap(Sessions, (sessions) => sessions.parked()),
      )
      expect(yield* Effect.provide(left, later.layer)).toEqual([])
      const last = later.parents().at(-1)
      expect(
        resultsIn(last)
          .slice(-2)
          .map(({ text }) => /: (\w+)/.exec(text)?.[1]),
      ).toEqual(["parked", "cancelled"])
      expect(noticesIn(last)).toEqual([])
    }),
  )

  it.live("ends when the turn that waits for it is cancelled", () => {
    const { layer, parents } = family([calling("spawn_subagent", { prompt: "Work." }), "Fine."], [calling("launch")])
    return Effect.gen(function* () {
      const turn = yield* Effect.fork(Agent.run("Go.", session))
      yield* firstParked
      yield* Fiber.interrupt(turn)
      const sessions = yield* Sessions
      yield* sessions.settled("s")
      expect([yield* sessions.parked(), parents().length]).toEqual([[], 1])
    }).pipe(Effect.provide(layer))
  })

  it.live.each([
    ["partial (tool_cycle_stopped)", Array(20).fill(calling("echo", { text: "again" }))],
    ["partial (output_truncated)", [{ text: "Half", stop: "length" }]],
    ["failed (no_substantive_output)", ["", "", ""]],
    ["failed (actor_stopped)", [Effect.die("A bug.")]],
    ["failed (park_too_large)", [calling("launch", { what: "é".repeat(2 ** 21) })]],
    ["failed (error)", [new ModelError({ reason: "quota", message: "No credit." })]],
  ] as const)("ends as %s", ([ending, script]) => {
    const { layer, parents } = family([calling("spawn_subagent", { prompt: "Work." }), "Done."], script)
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () =>
      expect(resultsIn(parents()[1])[0]).toMatchObject({ failed: true, text: expect.stringContaining(ending) }),
    )
  })

  it.live("is seen by no other conversation, and goes when its own is deleted", () => {
    let run_id: string | undefined
    const started = (request: ModelRequest) => ((run_id = runIdIn(request)), "Started.")
    const { layer, home } = family(
      [inBackground, started, () => calling("check_agent_run", { run_id }), "Done."],
      [Effect.never],
    )
    return Effect.gen(function* () {
      yield* Agent.run("Go.", session)
      expect((yield* Agent.run("Peek.")).toolCalls[0]?.error).toContain("started no run")
      yield* deleteSession("s")
      expect([yield* (yield* Journal).find(run_id ?? ""), existsSync(join(home, "subagents", run_id ?? ""))]).toEqual([
        undefined,
        false,
      ])
    }).pipe(Effect.provide(layer))
  })
})

describe("delegate", () => {
  const delegating = (input: object) => [calling("delegate", { prompt: "Work.", ...input }), "Done."]
  const toolsOf = (request: ModelRequest | undefined) => request?.tools.map(({ name }) => name)

  it.live("runs agents in parallel, each within its own list and the caller's", () =>
    Effect.gen(function* () {
      const both = yield* Effect.makeLatch()
      const { layer, parents, children } = family(delegating({ parallel: ["critic", "doer"] }), [
        Effect.as(both.await, "A."),
        Effect.as(both.open, "B."),
      ])
      yield* Effect.provide(Agent.run("Go.", { onlyTools: ["delegate", "echo", "launch"] }), layer)
      const named = (name: string) => children().find(({ system }) => system.includes(`You are ${name}.`))
      expect([toolsOf(named("critic")), toolsOf(named("doer"))]).toEqual([["echo"], ["echo", "launch"]])
      expect(resultsIn(parents()[1])[0]?.text).toMatch(/\(critic\): completed.*\(doer\): completed/s)
    }),
  )

  it.live.each([
    [[], ["echo", "memory_recall"]],
    [["doer"], ["echo", "launch", "memory_recall"]],
  ])("with %j independent, gives the child %j", ([independent, expected]) => {
    const risk_profiles = { default: { excluded_tools: ["launch"] }, open: {} }
    const config = { subagents: { independent }, risk_profiles, agents: { doer: { risk_profile: "open" } } }
    const { layer, children } = family(delegating({ agent: "doer" }), ["A."], { config })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () => expect(toolsOf(children()[0])).toEqual(expected))
  })

  it.live("holds parallel children to their parent's budget", () => {
    const work = Array.from({ length: 50 }, (_, i) => ({
      ...calling("echo", { text: `${i}` }),
      usage: { inputTokens: 100 },
    }))
    const { layer, children } = family(delegating({ parallel: ["doer", "doer", "doer"] }), work, {
      config: { budget: { session_tokens: 1000 } },
    })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ stop }) => {
      expect(stop).toBe("budget")
      // Each may have one reply under way when the budget runs out.
      expect(children().length).toBeOneOf([10, 11, 12])
    })
  })

  it.live("starts none of a batch that would pass the limit", () => {
    const config = { subagents: { max_running: 1 } }
    const { layer, children } = family(delegating({ parallel: ["doer", "critic"] }), [], { config })
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ toolCalls }) =>
      expect([toolCalls[0]?.error, children()]).toEqual([expect.stringContaining("At most 1"), []]),
    )
  })

  it.live("names the agents that there are, and why a file was skipped", () => {
    const { layer } = family(delegating({ agent: "hidden" }), [])
    return Effect.map(Effect.provide(Agent.run("Go."), layer), ({ toolCalls }) =>
      expect(toolCalls[0]?.error).toMatch(
        /"hidden".*critic: Use when: asked\n- doer.*broken\.md was skipped: description/s,
      ),
    )
  })

  it.live("gives what there is when a wait runs out", () => {
    const wait = (request: ModelRequest) =>
      calling("delegate", { action: "await_sessions", task_id: runIdIn(request), timeout_ms: 20 })
    const { layer, parents } = family(
      [calling("delegate", { agent: "doer", prompt: "Work.", background: true }), wait, "Done."],
      [Effect.never],
    )
    return Effect.map(Effect.provide(Agent.run("Go."), layer), () =>
      expect(resultsIn(parents()[2])[1]?.text).toContain("running"),
    )
  })
})

it.live("a peer in the sender's group gets a turn, and any other is refused", () => {
  const send = (target: string) => calling("send_message_to_peer", { channel: "team", target, message: "Hello." })
  const config = { subagents: { peers: { team: ["default", "doer"] } } }
  const { layer, parents, children } = family([send("critic"), send("doer"), "Sent.", "Seen."], ["Hello back."], {
    config,
  })
  return Effect.map(Effect.provide(Agent.run("Go.", { awaitChildren: true }), layer), ({ toolCalls }) => {
    expect(toolCalls.map(({ success }) => success)).toEqual([false, true])
    expect(children()[0]?.messages[0]?.text).toContain("Hello.")
    expect(noticesIn(parents().at(-1))).toEqual([expect.stringContaining("Hello back.")])
  })
})
