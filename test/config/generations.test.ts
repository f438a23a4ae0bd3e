import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as ConfigFile from "../../layers/config/file.ts"
import { agentConfig } from "../../services/config/agent.ts"
import { Agent, AgentConfig, type ConfigChange, ConfigGeneration, Tool } from "../../src/index.ts"
import { mockConfigGeneration } from "../../src/testing.ts"
import { calling, resultsIn, scripted } from "../support/agent.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

const steps = Effect.flatMap(ConfigGeneration, ({ current }) =>
  Effect.map(current(), (now) => agentConfig.of(now).max_steps),
)
const update = (change: ConfigChange) => Effect.flatMap(ConfigGeneration, (config) => config.update(change))
const setSteps = (value: unknown) => update(() => Either.right([{ key: ["agent", "max_steps"], value }]))
const homeWith = (count: number) => folder({ "config.toml": `[agent]\nmax_steps = ${count}\n` })

contract(
  "ConfigGeneration",
  { live: () => ConfigFile.layer(homeWith(5)), mock: () => mockConfigGeneration({ agent: { max_steps: 5 } }).layer },
  (layer) => {
    it.live("publishes an update as a new generation, and leaves the old one as it was", () =>
      Effect.gen(function* () {
        const before = yield* (yield* ConfigGeneration).current()
        const after = yield* setSteps(6)
        expect([after.id - before.id, before.values, yield* steps]).toEqual([1, { agent: { max_steps: 5 } }, 6])
        yield* setSteps(undefined)
        expect(yield* steps).toBe(1000)
      }).pipe(Effect.provide(layer())),
    )

    it.live("refuses an invalid update with its key and fix", () =>
      Effect.gen(function* () {
        expect((yield* Effect.flip(setSteps("many"))).message).toContain("agent.max_steps: It must be a whole number")
        expect(yield* steps).toBe(5)
      }).pipe(Effect.provide(layer())),
    )

    it.live("loses none of several updates at once", () =>
      Effect.gen(function* () {
        const grow = update((saved) =>
          Either.right([{ key: ["agent", "max_steps"], value: agentConfig.of(saved).max_steps + 1 }]),
        )
        yield* Effect.replicateEffect(grow, 10, { concurrency: "unbounded" })
        expect(yield* steps).toBe(15)
      }).pipe(Effect.provide(layer())),
    )
  },
)

it.scopedLive.each(["[agent]\nmax_ste", "[agent]\nmax_steps = 0\n"])(
  "keeps the last good config, and warns unasked, at %j",
  (bad) =>
    Effect.gen(function* () {
      const home = homeWith(5)
      const warnings: Array<string> = []
      const logger = Logger.replace(
        Logger.defaultLogger,
        Logger.make(({ message }) => void warnings.push(String(message))),
      )
      const running = yield* Layer.build(Layer.provide(ConfigFile.layer(home), logger))
      writeFileSync(join(home, "config.toml"), bad)
      yield* Effect.promise(() => expect.poll(() => warnings, { timeout: 20_000 }).toHaveLength(1))
      expect(yield* Effect.provide(steps, running)).toBe(5)
      expect(warnings).toEqual([expect.stringMatching(/last good config[^]*config\.toml:2/)])
      writeFileSync(join(home, "config.toml"), "[agent]\nmax_steps = 7\n")
      expect(yield* Effect.provide(steps, running)).toBe(7)
    }),
)

it.live("never publishes the empty file that an editor leaves for a moment", () => {
  const home = homeWith(5)
  return Effect.gen(function* () {
    writeFileSync(join(home, "config.toml"), "")
    setTimeout(() => writeFileSync(join(home, "config.toml"), "[agent]\nmax_steps = 7\n"))
    expect([5, 7]).toContain(yield* steps)
    expect(yield* steps).toBe(7)
  }).pipe(Effect.provide(ConfigFile.layer(home)))
})

it.live("gives a turn the generation that it began with", () => {
  const change = Tool.make({
    name: "change",
    description: "Change the config, and read it.",
    input: Schema.Struct({}),
    needs: [ConfigGeneration, AgentConfig],
    run: () =>
      Effect.gen(function* () {
        yield* setSteps(77)
        return String((yield* (yield* AgentConfig).get(agentConfig)).max_steps)
      }),
  })
  const { layer, requests } = scripted([calling("change"), "Done.", calling("change"), "Done."], { tools: [change] })
  return Effect.gen(function* () {
    yield* Effect.andThen(Agent.run("One"), Agent.run("Two"))
    expect([requests[1], requests[3]].map((request) => resultsIn(request)[0]?.text)).toEqual(["1000", "77"])
  }).pipe(Effect.provide(layer))
})
