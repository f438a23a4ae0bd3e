import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/TestClock"
import { setTimeout } from "node:timers/promises"
import {
  Agent,
  type As,
  builtins,
  type ErrandRun,
  otherCatalogs,
  serveSchedules,
  Tool,
  Approvals,
} from "../../src/index.ts"
import { mockHttp, type MockSites, type ScriptStep } from "../../src/testing.ts"
import { scripted } from "../support/agent.ts"
import { folder } from "../support/folders.ts"

const launch = Tool.make({
  name: "launch",
  description: "Launch.",
  input: Schema.Struct({}),
  needs: [],
  consent: "It launches.",
  run: () => Effect.succeed("Launched."),
})
const approvingForTheChat = Layer.succeed(Approvals, {
  ask: () => Effect.succeed({ answer: "approve", by: "local", scope: "chat" }),
})

const tools = [...Object.values(builtins), ...otherCatalogs, launch]

/** Runtimes that share a home and a workspace, on the test clock. */
export const scene = (config = {}, sites: MockSites = {}) => {
  const options = { home: folder(), workspace: folder(), tools, config }
  const runtime = (script: ReadonlyArray<ScriptStep>) => {
    const { layer, requests } = scripted(script, options)
    return { requests, layer: Layer.provide(layer, [mockHttp(sites).layer, approvingForTheChat]) }
  }
  return { ...options, runtime }
}

export const call = (name: string, input: unknown, as?: As) =>
  Effect.map(Agent.callTool(name, input, as), (result) => ({
    ...result,
    data: JSON.parse(JSON.stringify(result.data ?? null)),
  }))

export const serving = Effect.forkScoped(Effect.scoped(serveSchedules()))

/** Real time, for the work that a move of the test clock has set off. */
export const breathe = (ms = 10) => Effect.promise(() => setTimeout(ms))

export const until = <A, E, R>(read: Effect.Effect<A, E, R>, holds: (value: A) => boolean) =>
  Effect.gen(function* () {
    for (let tries = 0; ; tries++) {
      const value = yield* read
      if (holds(value)) return value
      if (tries > 800) return yield* Effect.dieMessage(`Still ${JSON.stringify(value)}`)
      yield* breathe()
    }
  })

export const runsOf = (job_id: string, as?: As) =>
  Effect.map(call("cron_runs", { job_id }, as), ({ data }): ReadonlyArray<ErrandRun> => data)

/** The history, the latest first, once it has this many runs and none is in progress. */
export const finished = (job_id: string, count: number, as?: As) =>
  until(
    runsOf(job_id, as),
    (runs) =>
      runs.length >= count &&
      runs.every(
        ({ state, delivery, deliveryError }) =>
          state !== "queued" && state !== "running" && (delivery !== "pending" || deliveryError !== ""),
      ),
  )

export const pass = (seconds: number) => Effect.andThen(breathe(30), TestClock.adjust(seconds * 1000))

export const everyMinute = { kind: "every", every_ms: 60_000 }
export const inAMinute = { kind: "after", after_seconds: 60 }
