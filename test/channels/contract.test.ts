import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as LiveArchive from "../../layers/channels/archive.ts"
import { Home } from "../../layers/Home.ts"
import { Database } from "../../layers/stores/Database.ts"
import * as Sqlite from "../../layers/stores/sqlite.ts"
import { ChannelSource } from "../../services/ChannelSource.ts"
import { type ArchiveQuery, ChatArchive } from "../../services/ChatArchive.ts"
import type { Audience } from "../../services/Principal.ts"
import { Chela } from "../../src/index.ts"
import { asCaller, mockChannelSource, mockChatArchive } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { token } from "./platforms/Platform.ts"
import { slack } from "./platforms/slack.ts"

const listing = {
  token,
  operator: "11",
  users: { 11: "personal", 12: "team" },
  rooms: { 1001: "team", 1002: "public" },
}

const archived = [
  { id: "1", room: "1001", author: "ada", at: 10, text: "Die STRAẞE is 100% done" },
  { id: "2", room: "1002", author: "bob", at: 20, text: "100 things done" },
  { id: "3", room: "1009", author: "eve", at: 30, text: "done, in a room that is no longer listed" },
]

const liveArchive = () =>
  LiveArchive.layer.pipe(
    Layer.provideMerge(Sqlite.layer),
    Layer.tap((services) =>
      Effect.provide(
        Effect.flatMap(Database, (database) => Effect.forEach(archived, LiveArchive.makeArchive(database).put)),
        services,
      ),
    ),
    Layer.provide(Layer.succeed(Home, { directory: folder() })),
  )

contract<ChatArchive, []>(
  "ChatArchive",
  { live: liveArchive, mock: () => mockChatArchive(archived).layer },
  (layer) => {
    const ids = (query: Partial<ArchiveQuery>, audience: Audience = "personal") =>
      asCaller(
        Effect.flatMap(ChatArchive, ({ search }) => search({ words: [], limit: 10, ...query })),
        { audience, config: { channels: { discord: listing } } },
      ).pipe(Effect.map((found) => found.map(({ id }) => id)))

    it.live("finds the latest first, by every word as it stands and by time", () =>
      Effect.gen(function* () {
        expect(yield* ids({ words: ["DONE"] })).toEqual(["2", "1"])
        expect(yield* ids({ limit: 1 })).toEqual(["2"])
        expect(yield* ids({ words: ["straße", "done"] })).toEqual(["1"])
        expect(yield* ids({ words: ["100%"] })).toEqual(["1"])
        expect(yield* ids({ since: 10, until: 20 })).toEqual(["1"])
      }).pipe(Effect.provide(layer())),
    )

    it.live("hides the rooms above the caller's audience", () =>
      Effect.gen(function* () {
        expect(yield* ids({}, "public")).toEqual(["2"])
        expect(yield* ids({ room: "1001" }, "public")).toEqual([])
      }).pipe(Effect.provide(layer())),
    )
  },
)

/** What the platform has been sent, as its room and text. */
interface Wire {
  sent: () => ReadonlyArray<readonly [string, string]>
}

const channelsAt = (url: string) => ({ slack: { ...listing, app_token: "a", url } })

const liveSource = (wire: Wire) =>
  Layer.unwrapEffect(
    Effect.map(Effect.promise(slack), ({ settings, shown }) => {
      wire.sent = () => shown.map(({ to, text }) => [to, text])
      return Chela.runtime({ config: { channels: channelsAt(/url = "(.*)"/.exec(settings)?.[1] ?? "") } })
    }),
  )

const mockedSource = (wire: Wire) => {
  const names = { 1001: "room-1001", 1002: "room-1002" }
  const { layer, posts } = mockChannelSource({ channels: channelsAt("http://slack.test"), names })
  wire.sent = () => posts.map(({ place, text }) => [place.room, text])
  return layer
}

contract<ChannelSource, [Wire]>("ChannelSource", { live: liveSource, mock: mockedSource }, (layer) => {
  const check = (name: string, body: (source: ChannelSource["Type"], wire: Wire) => Effect.Effect<void, unknown>) =>
    it.live(name, () => {
      const wire: Wire = { sent: () => [] }
      return Effect.provide(asCaller(Effect.flatMap(ChannelSource, (source) => body(source, wire))), layer(wire))
    })

  check("posts once for a key, and to the operator by default", (source, wire) =>
    Effect.gen(function* () {
      const post = source.send({ to: "1001" }, { text: "once", key: "k" })
      const first = yield* post
      expect(first).toMatchObject({ isDelivered: true, messageId: expect.any(String), place: { isDirect: false } })
      expect(yield* post).toEqual(first)
      yield* source.send({ channel: "slack" }, { text: "direct" })
      expect(wire.sent()).toEqual([
        ["1001", "once"],
        ["11", "direct"],
      ])
    }),
  )

  check("refuses what is unlisted, out of reach, empty or too large, and sends none of it", (source, wire) =>
    Effect.gen(function* () {
      const file = { name: "a", bytes: new Uint8Array(25 * 1024 * 1024 + 1) }
      const attempts: ReadonlyArray<Effect.Effect<unknown, unknown>> = [
        source.send({ to: "1009" }, { text: "a" }),
        asCaller(source.send({ to: "1001" }, { text: "a" }), { audience: "public" }),
        source.send({ to: "1001" }, { text: " " }),
        source.send({ to: "1001" }, { text: "a", file }),
        source.divert({ to: "1001" }),
        source.invite("slack", "1001", "19"),
      ]
      for (const attempt of attempts) expect(yield* Effect.flip(attempt)).toMatchObject({ reason: "refused" })
      expect(yield* Effect.flip(source.find("discord", "rooms", ""))).toMatchObject({ reason: "unconfigured" })
      expect(wire.sent()).toEqual([])
    }),
  )

  check("leaves a question unanswered when its time is up, and counts an open poll", (source, wire) =>
    Effect.gen(function* () {
      const question = { text: "Go?", choices: ["yes", "no"] }
      expect(yield* source.ask("slack", { ...question, openForMs: 50 })).toBeUndefined()
      const poll = yield* source.openPoll({ to: "1002" }, { ...question, openForMs: 60_000, isMultiple: false })
      const votes = question.choices.map((choice) => ({ choice, count: 0 }))
      expect(yield* source.tally(poll)).toEqual({ question: "Go?", isOpen: true, votes })
      expect(wire.sent().map(([room]) => room)).toEqual(["11", "1002"])
    }),
  )

  check("finds a room by its name, and invites to one that it has made", (source) =>
    Effect.gen(function* () {
      expect(yield* source.find("slack", "rooms", "ROOM-1002")).toEqual([{ id: "1002", name: "room-1002" }])
      const room = yield* source.createRoom("slack", { name: "incident", isPrivate: true }, [])
      expect(yield* Effect.isSuccess(source.invite("slack", room, "12"))).toBe(true)
    }),
  )
})
