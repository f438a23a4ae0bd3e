import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { ChannelSource, type Post, type Target } from "../../services/ChannelSource.ts"
import { MailError } from "../../services/Mail.ts"
import { builtins } from "../../src/index.ts"
import { mockChannelSource, mockEditor, mockMail } from "../../src/testing.ts"
import { caller } from "./support.ts"

const channels = { slack: { token: "bot-token", app_token: "app-token", operator: "U1", rooms: { C1: "team" } } }
const files = { "out/a.txt": "words", empty: "" }
const to = { channel: "slack", channel_id: "C1", message_id: "m" }

const setUp = (answer: ReadonlyArray<string> = []) => {
  const chat = mockChannelSource({ channels, answer: () => answer })
  return { chat, using: caller(chat.layer, { files, config: { channels } }) }
}

it("reaction adds and removes in a listed room, and in no other", async () => {
  const { chat, using } = setUp()
  for (const [action, says] of [
    ["add", "Added."],
    ["remove", "Removed."],
  ]) {
    expect(await using(builtins.reaction)({ ...to, emoji: "👍", action })).toBe(says)
    expect(await using(builtins.reaction)({ ...to, channel_id: "C2", emoji: "👍", action })).toMatch(/^! .*C2/)
  }
  expect(chat.acts.map((act) => [act[1], act[2], act.at(-1)])).toEqual([
    ["C1", "m", true],
    ["C1", "m", false],
  ])
})

it("channel_room makes a private room, which needs a name", async () => {
  const { chat, using } = setUp()
  const create = (rest: object) => using(builtins.channel_room)({ action: "create_room", channel: "slack", ...rest })
  expect(await create({})).toBe("! Give the room a name.")
  expect(await create({ name: "plans" })).toContain("Made room room1.")
  expect(chat.acts[0]).toEqual(["createRoom", { name: "plans", isPrivate: true }])
})

it("poll opens a poll and counts its votes", async () => {
  const poll = setUp(["B", "B", "A"]).using(builtins.poll)
  const opened = await poll({ channel: "slack", recipient: "C1", question: "Which?", options: ["A", "B"] })
  expect(JSON.parse(await poll({ poll_id: opened.split(" ")[1] })).votes).toEqual([
    { choice: "A", count: 1 },
    { choice: "B", count: 2 },
  ])
  expect(await poll({ question: "Which?" })).toBe("! Give a question and options, or a poll_id.")
})

it("send_via posts to a listed room, and names the channels for a target that is none", async () => {
  const { chat, using } = setUp()
  expect(await using(builtins.send_via)({ target: "slack:C1", body: "Hi" })).toBe("Sent to C1 on slack as message 1.")
  expect(await using(builtins.send_via)({ target: "fax", body: "Hi" })).toMatch(/^! A target starts with one of: slack/)
  expect(chat.posts).toMatchObject([{ text: "Hi", place: { room: "C1" } }])
})

it("escalate_to_human gives the operator's answer, and fails where there is no operator", async () => {
  const { chat, using } = setUp(["Go on"])
  const input = { summary: "Disk full", urgency: "high", wait_for_response: true }
  expect(await using(builtins.escalate_to_human)(input)).toBe("The operator answered: Go on")
  expect(chat.posts).toMatchObject([{ text: expect.stringContaining("Disk full"), place: { room: "U1" } }])
  expect(await caller(mockChannelSource({ channels: {} }).layer)(builtins.escalate_to_human)(input)).toMatch(
    /^! .*operator/,
  )
})

it.each(["lookup_channel_destination", "lookup_channel_user"] as const)(
  "%s names a channel that is not set up",
  async (name) =>
    expect(await setUp().using(builtins[name])({ channel: "discord", query: "a" })).toMatch(/^! .*discord/),
)

it("attach_file sends a file to the conversation's room, but no empty one", async () => {
  const { chat } = setUp()
  const inRoom = Effect.map(ChannelSource, (source) => ({
    ...source,
    send: (target: Target, post: Post) => source.send({ channel: "slack", to: "C1", ...target }, post),
  }))
  const using = caller(Layer.provide(Layer.effect(ChannelSource, inRoom), chat.layer), { files, config: { channels } })
  expect(await using(builtins.attach_file)({ path: "out/a.txt" })).toContain("Sent to")
  expect(chat.posts.map(({ file }) => [file?.name, Buffer.from(file?.bytes ?? []).toString()])).toEqual([
    ["a.txt", "words"],
  ])
  expect(await using(builtins.attach_file)({ path: "empty" })).toMatch(/^! The file is empty/)
})

it("deliver_file hands the editor a file under its name, and none that is missing", async () => {
  const editor = mockEditor()
  const deliver = caller(editor.layer, { files })(builtins.deliver_file)
  expect(await deliver({ path: "out/a.txt" })).toBe("Delivered a.txt (5 bytes) as attachment://deliver/1")
  expect(await deliver({ path: "gone" })).toMatch(/^! .*gone/)
  expect(editor.parcels.map(({ bytes }) => Buffer.from(bytes).toString())).toEqual(["words"])
})

it("email_search reports a refused sign-in, and not an empty mailbox", async () => {
  const mail = mockMail()
  mail.fail("search", new MailError({ message: "The server refused the sign-in." }))
  expect(await caller(mail.layer)(builtins.email_search)({})).toBe("! The server refused the sign-in.")
})
