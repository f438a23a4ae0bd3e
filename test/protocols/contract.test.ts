import { agent, client } from "@agentclientprotocol/sdk"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { onTestFinished } from "vitest"
import * as LivePlan from "../../layers/actors/Plan.ts"
import * as LiveEvents from "../../layers/actors/SessionEvents.ts"
import { Editor, type Parcel } from "../../services/Editor.ts"
import { Plan, type PlanItem } from "../../services/Plan.ts"
import { SessionEvents } from "../../services/SessionEvents.ts"
import { editorServices } from "../../src/protocols/acp/editor.ts"
import { asCaller, mockEditor, mockPlan } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { eventually } from "../support/daemon.ts"

/** Each layer points this at what its far end has received. */
interface FarEnd<A> {
  received: ReadonlyArray<A>
}

const liveEditor = (end: FarEnd<Parcel>) => {
  const editor = client({ name: "editor" }).onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "resource") return
    const { resource, _meta: meta } = update.content
    const bytes = new Uint8Array(Buffer.from("blob" in resource ? resource.blob : "", "base64"))
    end.received = [
      ...end.received,
      { title: String(meta?.["title"]), mediaType: resource.mimeType ?? undefined, bytes },
    ]
  })
  const connection = agent({ name: "chela" }).connect(editor)
  onTestFinished(() => connection.close())
  return editorServices(new Map([["test", { id: "test", workspace: "/workspace", client: connection.client }]]))
}

const mockedEditor = (end: FarEnd<Parcel>) => {
  const { layer, parcels } = mockEditor()
  end.received = parcels
  return layer
}

contract<Editor, [FarEnd<Parcel>]>("Editor", { live: liveEditor, mock: mockedEditor }, (layer) => {
  it("hands over each file whole and in order, under a URI of its own", async () => {
    const end: FarEnd<Parcel> = { received: [] }
    const parcels = [
      { title: "a b.bin", mediaType: "application/octet-stream", bytes: Uint8Array.of(0, 255, 10) },
      { title: "empty.txt", mediaType: "text/plain", bytes: Uint8Array.of() },
    ]
    const delivering = Effect.flatMap(Editor, ({ deliver }) => Effect.forEach(parcels, deliver))
    const uris = await Effect.runPromise(Effect.provide(asCaller(delivering), layer(end)))
    expect(new Set(uris.filter((uri) => uri.startsWith("attachment://deliver/"))).size).toBe(2)
    await eventually(() => expect(end.received).toEqual(parcels))
  })
})

type Items = ReadonlyArray<PlanItem>

const livePlan = (end: FarEnd<Items>) => {
  const following = Effect.flatMap(SessionEvents, (events) =>
    events.subscribe("test", (event) => {
      if (event.type === "plan") end.received = [...end.received, event.items]
    }),
  )
  return Layer.provide(Layer.merge(LivePlan.layer, Layer.scopedDiscard(following)), LiveEvents.layer)
}

const mockedPlan = (end: FarEnd<Items>) => {
  const { layer, plans } = mockPlan()
  end.received = plans
  return layer
}

contract("Plan", { live: livePlan, mock: mockedPlan }, (layer) => {
  it.live("tells each list whole and in order, an empty one too", () =>
    Effect.gen(function* () {
      const end: FarEnd<Items> = { received: [] }
      const task = { content: "Test", priority: "high", activeForm: "Testing" } as const
      const lists: ReadonlyArray<Items> = [[{ ...task, status: "in_progress" }], [{ ...task, status: "completed" }], []]
      yield* Effect.provide(asCaller(Effect.flatMap(Plan, ({ set }) => Effect.forEach(lists, set))), layer(end))
      expect(end.received).toEqual(lists)
    }),
  )
})
