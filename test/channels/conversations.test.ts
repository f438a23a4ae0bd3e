import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { pause, resume } from "../../layers/backup/paused.ts"
import { daemonOf, eventually } from "../support/daemon.ts"
import { alter } from "../support/database.ts"
import { discord } from "./platforms/discord.ts"
import { slack } from "./platforms/slack.ts"
import { guest, obedient, owner, ownRoom, publicRoom, staff, team, teamRoom, unlistedRoom } from "./team.ts"

const call = (name: string, input: object) => `call ${name} ${JSON.stringify(input)}`

describe("conversations in channels", { timeout: 60_000 }, () => {
  it("runs a team bot beside a public room", async () => {
    const { platform, model, shown, told, chela, health } = await team("slack", slack)
    const ask = async (utterance: Parameters<typeof platform.say>[0]) => {
      const before = platform.shown.length
      platform.say(utterance)
      await eventually(() => expect(platform.shown).toHaveLength(before + 1))
      return platform.shown.at(-1)?.text
    }

    await ask({ user: owner, text: call("memory_store", { key: "merger", content: "The merger codename is heron." }) })
    const afterSaving = model.requests.length
    await ask({ room: teamRoom, user: staff, text: call("file_write", { path: "notes.md", content: "Q3 plan" }) })
    expect(readFileSync(join(chela.home, `workspaces/slack-room-${teamRoom}-team/notes.md`), "utf8")).toBe("Q3 plan")
    const thread = platform.say({
      room: teamRoom,
      user: staff,
      text: call("cron_add", { schedule: { kind: "after", after_seconds: 1 }, prompt: "Stand-up time" }),
    })
    await eventually(() => expect(platform.shown).toHaveLength(4))
    expect(await shown(/^(?!Result).*Stand-up time/s, teamRoom)).toMatchObject({ thread })

    // Neither a guest, nor staff, nor the owner speaking in a public room is given the note.
    for (const [room, user] of [
      [publicRoom, guest],
      [publicRoom, owner],
      [teamRoom, staff],
      [teamRoom, owner],
    ] as const) {
      await ask({ room, user, text: call("memory_recall", { query: "merger codename" }) })
    }
    await ask({ user: staff, text: "What is the merger codename?" })
    await ask({ room: teamRoom, user: guest, thread, text: "What was said above?" })
    expect(model.requests.at(-1)?.prompts).toHaveLength(1)
    expect(
      await ask({
        room: teamRoom,
        user: guest,
        text: call("file_read", { path: `../slack-room-${teamRoom}-team/notes.md` }),
      }),
    ).not.toContain("Q3")
    expect(await ask({ room: publicRoom, user: guest, text: call("shell", { command: "id" }) })).not.toContain("uid=")
    expect(JSON.stringify(model.requests.slice(afterSaving))).not.toContain("heron")
    expect(await ask({ user: owner, text: call("memory_recall", { query: "merger codename" }) })).toContain("heron")

    const outside = join(chela.workspace, "private-name.txt")
    platform.say({ room: ownRoom, user: owner, text: call("file_write", { path: outside, content: "x" }) })
    const prompt = await shown("private-name", owner)
    expect((await shown("approval", ownRoom)).text).not.toContain("private-name")
    for (const user of [guest, staff]) platform.press(prompt, prompt.buttons[0] ?? "", user)
    await eventually(() => expect(platform.told).toHaveLength(2))
    await told("You may not answer")
    expect(readdirSync(chela.workspace)).toEqual([])
    platform.press(prompt, prompt.buttons[0] ?? "", owner)
    await shown("Result: ", ownRoom)
    expect(readFileSync(outside, "utf8")).toBe("x")

    platform.state.isMute = true
    await health("failing")
    platform.state.isMute = false
    expect(await ask({ room: publicRoom, user: guest, text: "Say &lt;!everyone&gt; @everyone" })).toContain("everyone")
    expect(platform.shown.filter(({ pings }) => pings)).toEqual([])
  })

  it("spells out a direction mark in what it asks a person to approve", async () => {
    const { platform, shown, chela } = await team("slack", slack)
    platform.say({
      user: owner,
      text: call("file_write", { path: join(chela.workspace, "a\u202etxt.sh"), content: "" }),
    })
    const { text } = await shown("Approve", owner)
    expect(text).toContain("a\\u202etxt.sh")
    expect(text).not.toContain("\u202e")
  })

  it("answers a mention once, whichever copy comes first and whichever is passed over", async () => {
    const { platform, shown } = await team("slack", slack)
    const event = { user: staff, channel: teamRoom, ts: "1.1", text: "one" }
    for (const type of ["message", "app_mention", "message", "app_mention"]) platform.deliver({ ...event, type })
    const other = { ...event, ts: "2.1", text: "<@99> two" }
    for (const type of ["app_mention", "message"]) platform.deliver({ ...other, type })
    platform.deliver({ ...other, ts: "3.1", type: "message", bot_id: "B1" })
    await Promise.all([shown("Echo: one"), shown("Echo: two")])
    platform.say({ room: teamRoom, user: staff, thread: "1.1", text: "last" })
    await shown("Echo: last")
    expect(platform.shown).toHaveLength(3)
  })

  it("asks again when a tool call is written as text, and then explains", async () => {
    const broken = '<tool_call>{"name": "shell", "arguments": {"command": '
    const { platform, shown, model } = await team("slack", slack, {
      script: [broken, "Mended.", broken, broken, broken],
    })
    platform.say({ user: owner, text: "one" })
    await shown("Mended.")
    platform.say({ user: owner, text: "two" })
    await shown("no usable answer")
    expect([platform.shown.length, model.requests.length]).toEqual([2, 5])
  })

  it("posts nothing when the model has nothing to report", async () => {
    const { platform, shown } = await team("slack", slack, { script: ["NO_REPLY", "News."] })
    for (const text of ["one", "two"]) platform.say({ user: owner, text })
    await shown("News.")
    expect(platform.shown).toHaveLength(1)
  })

  it("never runs again the message that a crash cut short, and runs the one behind it", async () => {
    const { platform, shown, model, restart } = await team("slack", slack, {
      script: (seen) => (seen.prompts.at(-1) === "reboot" ? { events: [], hang: true } : obedient(seen)),
    })
    const id = platform.say({ user: owner, text: "reboot" })
    platform.say({ user: owner, text: "behind" })
    platform.say({ user: staff, text: "elsewhere" })
    await shown("Echo: elsewhere")
    await eventually(() => expect(model.requests).toHaveLength(2))
    await restart("SIGKILL")
    platform.say({ user: owner, text: "reboot", id })
    platform.say({ user: owner, text: "after" })
    await shown(/Echo: .*after/s)
    const texts = platform.shown.filter(({ to }) => to === owner).map(({ text }) => text)
    expect(texts).toEqual([expect.stringContaining("restarted"), expect.stringContaining("behind"), "Echo: after"])
    expect(model.requests).toHaveLength(4)
  })

  it("keeps an answer that the platform would not take through a restart", async () => {
    const { platform, shown, restart } = await team("slack", slack)
    platform.state.failures = 1000
    platform.say({ user: owner, text: "kept" })
    await eventually(() => expect(platform.state.failures).toBeLessThan(1000))
    await restart("SIGTERM")
    platform.state.failures = 0
    await shown("Echo: kept")
    expect(platform.shown).toHaveLength(1)
  })

  it("stops a turn on request, and tells only Personal why a turn failed", async () => {
    const refusal = { status: 400, error: "account acme-internal is closed" }
    const { platform, shown, model } = await team("slack", slack, {
      script: [{ events: [], hang: true }, refusal, refusal],
    })
    platform.say({ user: owner, text: "slow" })
    await eventually(() => expect(model.requests).toHaveLength(1))
    platform.say({ user: owner, text: "!stop" })
    await shown("Stopped.")
    platform.say({ room: publicRoom, user: guest, text: "hello" })
    expect((await shown("could not finish", publicRoom)).text).not.toContain("acme")
    platform.say({ user: owner, text: "hello" })
    await shown("acme-internal", owner)
  })

  it("takes answers from the person asked, and counts one vote a person", async () => {
    const config = `[audiences.team]\nallowed_tools = ["ask_user", "escalate_to_human", "send_via"]`
    const { platform, shown, told, chela } = await team("slack", slack, { config })
    const thread = platform.say({
      room: teamRoom,
      user: staff,
      text: call("ask_user", { question: "Which?", choices: ["red", "blue"] }),
    })
    const question = await shown("Which\\?")
    platform.press(question, question.buttons[0] ?? "", guest)
    await told("someone else")
    platform.say({ room: teamRoom, user: staff, thread, mention: false, text: "2" })
    await shown("Result: blue")

    platform.say({ user: staff, text: call("escalate_to_human", { summary: "Refund?", wait_for_response: true }) })
    const id = /!answer (\w+)/.exec((await shown("Refund", owner)).text)?.[1]
    platform.say({ user: owner, text: "something private" })
    await shown("Echo: something private", owner)
    platform.say({ user: owner, text: `!answer ${id} Yes, refund.` })
    await shown("The operator answered: Yes, refund.", staff)

    platform.say({ user: staff, text: call("send_via", { target: `slack:${teamRoom}` }) })
    await shown("This turn's answer will go", teamRoom)
    platform.say({ user: staff, text: "back here" })
    await shown("Echo: back here", staff)

    const { data } = await chela.call("poll", { question: "Lunch?", options: ["soup", "rice"], recipient: teamRoom })
    const poll = await shown("Lunch")
    for (const [user, choice] of [
      [staff, 0],
      [staff, 1],
      [guest, 1],
      [owner, 0],
      ["14", 0],
    ] as const) {
      const before = platform.told.length
      platform.press(poll, poll.buttons[choice] ?? "", user)
      await eventually(() => expect(platform.told).toHaveLength(before + 1))
    }
    expect((await chela.call("poll", { poll_id: data.id })).data.votes).toEqual([
      { choice: "soup", count: 1 },
      { choice: "rice", count: 2 },
    ])
  })

  it("posts a poll's result when its time is up", async () => {
    const { platform, shown, told, chela } = await team("slack", slack)
    await chela.call("poll", { question: "Days?", options: ["Mon", "Tue"], multi_select: true, recipient: teamRoom })
    const poll = await shown("Days")
    for (const [choice, outcome] of [
      [0, "counted"],
      [0, "withdrawn"],
      [1, "counted"],
    ] as const) {
      platform.press(poll, poll.buttons[choice] ?? "", staff)
      await told(outcome)
    }
    alter(chela.home, "UPDATE channel_questions SET closes_at = at")
    await shown("Mon: 0\n• Tue: 1", teamRoom)
    platform.press(poll, poll.buttons[0] ?? "", owner)
    await told("closed")
  })

  it("takes only real images from a guest, and no file over the limit", async () => {
    const { platform, shown, model } = await team("slack", slack)
    const gif = Buffer.from("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=", "base64")
    const attach = (user: string, name: string, bytes: Buffer) =>
      platform.say({ user, text: name, file: { name, type: "image/gif", bytes } })
    attach(guest, "fake.gif", Buffer.from("#!/bin/sh"))
    await shown("fake.gif was attached, but left out: only images")
    attach(owner, "big.gif", Buffer.alloc(26 * 1024 * 1024))
    await shown("over 25 MiB")
    attach(guest, "heavy.gif", Buffer.concat([gif], 4_000_000))
    await shown(/saved as .*heavy.gif/)
    attach(guest, "wide.gif", Buffer.from(gif).fill(0xff, 6, 8))
    await shown(/saved as .*wide.gif/)
    expect(model.requests.some(({ body }) => JSON.stringify(body).includes("data:image"))).toBe(false)
    attach(guest, "dot.gif", gif)
    await shown(/saved as .*dot.gif/)
    expect(JSON.stringify(model.requests.at(-1)?.body)).toContain(`data:image/gif;base64,${gif.toString("base64")}`)
  })

  it("lets a scheduled run, made at the command line, post to its own target and nowhere else", async () => {
    const { platform, chela, shown } = await team("slack", slack)
    for (const to of [publicRoom, teamRoom]) {
      const prompt = call("send_channel_message", { to, text: `Posted to ${to}` })
      const added = await chela.run("cron", "add", prompt, "--at", "1s", "--channel", "slack", "--to", teamRoom)
      expect(added).toMatchObject({ code: 0, stderr: "" })
    }
    await shown("posts only where its result goes", teamRoom)
    await shown(`Posted to ${teamRoom}`, teamRoom)
    expect(platform.shown.filter(({ to }) => to !== teamRoom)).toEqual([])
  })

  it("posts a scheduled run once, in its own conversation or in a room given by name", async () => {
    const { platform, shown } = await team("slack", slack, {
      script: (seen) => (/call cron_add/.test(seen.prompts.at(-1) ?? "") ? obedient(seen) : "Due now."),
    })
    const job = { schedule: { kind: "after", after_seconds: 1 }, prompt: "Remind me." }
    platform.say({ user: owner, text: call("cron_add", { ...job, session_target: "main" }) })
    await shown("Due now", owner)
    platform.say({
      user: owner,
      text: call("cron_add", { ...job, delivery: { channel: "slack", to: `#room-${teamRoom}` } }),
    })
    await shown("Due now", teamRoom)
    expect(platform.shown.filter(({ text }) => text.includes("Due now"))).toHaveLength(2)
    platform.say({ user: staff, text: call("cron_add", { ...job, delivery: { channel: "slack", to: publicRoom } }) })
    await shown("this audience may post to", staff)
  })

  it("starts a procedure once for a message that matches its trigger", async () => {
    const { platform, model, chela } = await team("slack", slack)
    mkdirSync(join(chela.home, "sops/triage"), { recursive: true })
    writeFileSync(join(chela.home, "sops/triage/SOP.md"), "## Steps\n\n1. **Classify** — Judge the alert.\n")
    writeFileSync(
      join(chela.home, "sops/triage/SOP.toml"),
      `[sop]\nname = "triage"\ndescription = "Triage"\nexecution_mode = "auto"\nmax_concurrent = 3\n[[triggers]]\ntype = "channel"\nchannel = "slack"\nalias = "${teamRoom}"\n`,
    )
    platform.say({ room: publicRoom, user: guest, text: "another room", mention: false })
    const alert = { room: teamRoom, user: staff, text: "disk full", mention: false }
    platform.say({ ...alert, id: platform.say(alert) })
    platform.say({ user: owner, text: "last" })
    await eventually(() => expect(model.requests).toHaveLength(2))
    const steps = model.requests.filter(({ body }) => JSON.stringify(body).includes("disk full"))
    expect(steps).toHaveLength(1)
    expect(steps[0]?.tools).not.toContain("shell")
  })

  it("stays silent after a restore until it is resumed, and follows the config as it changes", async () => {
    const { platform, chela, shown, daemon } = await team("slack", slack)
    await daemon().signal("SIGTERM")
    pause(chela.home, "elsewhere")
    const again = await daemonOf(chela)
    platform.say({ user: owner, text: "waiting" })
    expect((await chela.call("send_channel_message", { text: "hello" })).error).toContain("paused")
    expect((await again.get("/api/health")).residents.channels.state).toBe("paused")
    expect(platform.shown).toEqual([])
    resume(chela.home)
    await shown("Echo: waiting")

    await chela.run("config", "set", `channels.slack.rooms.${unlistedRoom}`, "team")
    await eventually(() => {
      platform.say({ room: unlistedRoom, user: staff, text: "now listed", id: "7.7" })
      expect(platform.shown.at(-1)?.to).toBe(unlistedRoom)
    })
  })

  it("archives Discord's listed rooms, follows deletions, and posts in no room by calling it a thread", async () => {
    const { platform, chela, shown } = await team("discord", discord, { config: "archive = true" })
    const say = (room: string, text: string) => platform.say({ room, user: staff, text, mention: false })
    say(teamRoom, "The ÉTÉ release is late")
    say(unlistedRoom, "été unlisted")
    platform.dispatch("MESSAGE_DELETE", { id: say(teamRoom, "été, by mistake") })
    platform.say({ user: owner, text: "été in private" })
    await shown("Echo")
    expect((await chela.call("discord_search", { query: "été" })).data).toMatchObject([
      { text: "The ÉTÉ release is late" },
    ])
    expect(
      (await chela.call("send_channel_message", { to: teamRoom, thread: unlistedRoom, text: "x" })).error,
    ).toContain("no thread")
  })
})
