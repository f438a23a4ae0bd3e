import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { sopConfig } from "../../services/config/sop.ts"
import { shellConfig } from "../../services/config/shell.ts"
import { AgentConfig } from "../../services/AgentConfig.ts"
import { Delivery, type Post } from "../../services/Delivery.ts"
import { Installed } from "../../services/Installed.ts"
import { Memory } from "../../services/Memory.ts"
import { SopStore } from "../../services/SopStore.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import {
  asCaller,
  mockAgentConfig,
  mockDelivery,
  mockInstalled,
  mockMemory,
  mockSopStore,
  mockToolCalls,
} from "../../src/testing.ts"
import { echo, scripted } from "../support/agent.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

const live = () => scripted([], { home: folder() }).layer
const ada = { owner: "ada", audience: "team", approvals: "ask" } as const

contract<AgentConfig, []>("AgentConfig", { live, mock: () => mockAgentConfig().layer }, (layer) =>
  it.effect("gives the call's settings, and its principal with nothing more", () =>
    Effect.gen(function* () {
      const { get, principal } = yield* AgentConfig
      const caller = { ...ada, config: { shell: { timeout_secs: 7 } } }
      expect((yield* asCaller(get(shellConfig), caller)).timeout_secs).toBe(7)
      expect(yield* asCaller(principal(), caller)).toEqual({ ...ada, workspace: "/workspace" })
    }).pipe(Effect.provide(layer())),
  ),
)

contract<Installed, []>("Installed", { live, mock: () => mockInstalled(["chela-absent"]).layer }, (layer) =>
  it.effect("is content with any one of the programs", () =>
    Effect.gen(function* () {
      const { has } = yield* Installed
      const wanted = [
        { programs: ["chela-absent", "git"] },
        { programs: ["chela-absent"] },
        { package: "effect" },
        { package: "chela-absent" },
      ]
      expect(wanted.map((each) => has({ ...each, install: "" }, undefined))).toEqual([true, false, true, false])
    }).pipe(Effect.provide(layer())),
  ),
)

contract<Delivery, []>("Delivery", { live, mock: () => mockDelivery().layer }, (layer) =>
  it.effect("posts through a channel only while that is registered", () =>
    Effect.gen(function* () {
      const delivery = yield* Delivery
      const sent: Array<Post> = []
      const post = { key: "k", to: { channel: "pager", to: "ops" }, text: "Hi.", principal: ada }
      const send = (each: Post) => Effect.sync(() => void sent.push(each))
      const transport = { channel: "pager", send, resolve: Effect.succeed }
      yield* Effect.scoped(Effect.andThen(delivery.register(transport), delivery.send(post)))
      expect(yield* Effect.flip(delivery.send(post))).toMatchObject({ reason: "unavailable" })
      expect(sent).toEqual([post])
    }).pipe(Effect.provide(layer())),
  ),
)

contract<SopStore, []>("SopStore", { live, mock: () => mockSopStore().layer }, (layer) =>
  it.effect("gives back the files that were installed, and no run that was never added", () =>
    Effect.gen(function* () {
      const store = yield* SopStore
      const config = sopConfig.of({ id: 1, values: {} })
      const files = { toml: '[sop]\nname = "greet"\ndescription = "Greets"\n', markdown: "## Steps\n\n1. **Greet**\n" }
      expect(yield* store.files(config, "greet")).toBeUndefined()
      yield* store.install(config, "greet", files)
      expect(yield* store.files(config, "greet")).toEqual(files)
      expect(yield* store.folders(config)).toMatchObject([{ folder: "greet" }])
      expect((yield* Effect.flip(store.find("none")))._tag).toBe("SopError")
    }).pipe(Effect.provide(layer())),
  ),
)

contract<Memory, []>("Memory", { live, mock: () => mockMemory().layer }, (layer) =>
  it.effect("recalls a memory for its owner alone, until it is forgotten", () =>
    Effect.gen(function* () {
      const memory = yield* Memory
      const keys = Effect.map(memory.recall({ query: "tea", limit: 5 }), ({ memories }) =>
        memories.map(({ key }) => key),
      )
      yield* asCaller(memory.store([{ key: "drink", content: "Green tea" }]), ada)
      expect([yield* asCaller(keys, ada), yield* asCaller(keys, { ...ada, owner: "eve" })]).toEqual([["drink"], []])
      yield* asCaller(memory.forget("drink"), ada)
      expect(yield* asCaller(keys, ada)).toEqual([])
    }).pipe(Effect.provide(layer())),
  ),
)

contract<ToolCalls, []>(
  "ToolCalls",
  { live: () => scripted([], { tools: [echo] }).layer, mock: () => mockToolCalls([echo]).layer },
  (layer) =>
    it.effect("runs a registered tool, but not for an audience that lacks it", () =>
      Effect.gen(function* () {
        const call = (yield* ToolCalls).call({
          id: "c",
          name: "echo",
          input: { value: { text: "a" } },
          origin: "direct",
        })
        expect(yield* asCaller(call)).toMatchObject({ success: true, output: "a" })
        expect(yield* asCaller(call, ada)).toMatchObject({ success: false, receipt: { outcome: "denied" } })
      }).pipe(Effect.provide(layer())),
    ),
)
