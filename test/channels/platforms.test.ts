import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { eventually } from "../support/daemon.ts"
import { discord } from "./platforms/discord.ts"
import { mattermost } from "./platforms/mattermost.ts"
import type { Platform } from "./platforms/Platform.ts"
import { slack } from "./platforms/slack.ts"
import { telegram } from "./platforms/telegram.ts"
import { guest, owner, staff, stranger, team, teamRoom, unlistedRoom } from "./team.ts"

const platforms: Record<string, () => Promise<Platform>> = { slack, telegram, discord, mattermost }

describe.each(Object.entries(platforms))("%s, through its real client", { timeout: 60_000 }, (name, start) => {
  const hasThreads = name !== "telegram"

  it("answers each mention once, in its thread, and nobody who is not listed", async () => {
    const { platform, shown, model } = await team(name, start)
    platform.say({ user: stranger, text: "unlisted person" })
    platform.say({ room: teamRoom, user: stranger, text: "unlisted person" })
    platform.say({ room: unlistedRoom, user: owner, text: "unlisted room" })
    platform.say({ room: teamRoom, user: staff, text: "chatter", mention: false })
    const id = platform.say({ room: teamRoom, user: staff, text: "first" })
    platform.say({ room: teamRoom, user: staff, text: "first", id })
    expect(await shown("Echo: first")).toMatchObject({ to: teamRoom, thread: hasThreads ? id : undefined })

    platform.say({ room: teamRoom, user: staff, text: "second", thread: id, mention: !hasThreads })
    await shown("Echo: second", teamRoom)
    expect(model.requests.at(-1)?.prompts).toHaveLength(2)
    platform.say({ user: owner, text: "direct" })
    await shown("Echo: direct", owner)
    expect(platform.shown).toHaveLength(3)
  })

  it("splits a long reply in order, pings nobody, and tries a failed post again", async () => {
    const lines = Array.from({ length: 900 }, (_, index) => `line_${index}(a < b && c)`)
    const text = `**Quote:** @everyone @channel <!everyone> <@&1> [all](!everyone)\n\`\`\`js\n${lines.join("\n")}\n\`\`\`\nThe end`
    const { platform, shown } = await team(name, start, { script: [text] })
    platform.state.failures = 1
    platform.say({ room: teamRoom, user: staff, text: "go" })
    await shown("The end")
    const parts = platform.shown.map((each) => each.text)
    expect(parts.length).toBeGreaterThan(1)
    expect(parts.join("\n").match(/line_\d+/g)).toEqual(lines.map((line) => line.split("(")[0]))
    for (const part of parts) expect(part.match(/```|<\/?pre>/g)).toHaveLength(2)
    expect(platform.shown.filter(({ pings }) => pings)).toEqual([])
  })

  it("keeps an approval open for someone entitled, and resumes that call once after a crash", async () => {
    const config = `[audiences.team.tools]\nfile_write = "approval"`
    const { platform, shown, told, restart, chela } = await team(name, start, { config })
    platform.say({ room: teamRoom, user: staff, text: 'call file_write {"path":"plan.md","content":"agreed"}' })
    const prompt = await shown(/Approve.*file_write/, teamRoom)
    const [approve = ""] = prompt.buttons
    platform.press(prompt, approve, guest)
    await told("You may not answer")
    expect(prompt.buttons).toContain(approve)

    await restart("SIGKILL")
    platform.press(prompt, approve, staff)
    await shown("Result: ", teamRoom)
    expect(readFileSync(join(chela.home, `workspaces/${name}-room-${teamRoom}-team/plan.md`), "utf8")).toBe("agreed")
    await eventually(() => expect(prompt.buttons).toEqual([]))
    platform.press(prompt, approve, staff)
    await told("has expired")
    expect(platform.shown.filter(({ text }) => text.includes("Result: "))).toHaveLength(1)
    expect(platform.shown.filter(({ text }) => text.includes("restarted"))).toEqual([])
  })

  it("notices a connection that died quietly, and answers what was said meanwhile", async () => {
    const { platform, shown, health } = await team(name, start)
    platform.state.isMute = true
    platform.say({ room: teamRoom, user: staff, text: "overnight" })
    await health("failing")
    platform.state.isMute = false
    await shown("Echo: overnight")
    await health("ok")
    expect(platform.shown).toHaveLength(1)
  })

  it("takes a file and sends it back, reacts, looks up names and makes rooms", async () => {
    const { platform, shown, chela } = await team(name, start, {
      script: (seen) => {
        const path = /saved as (\S+)/.exec(seen.prompts.at(-1) ?? "")?.[1]
        const calls = [
          { name: "attach_file", input: { path } },
          { name: "reaction", input: { emoji: ":+1:" } },
        ]
        if (seen.results.length === 0)
          return { calls: [{ name: "tool_search", input: { query: "select:attach_file,reaction" } }] }
        return seen.results.length === 1 ? { calls } : `Result: ${seen.results.at(-1)}`
      },
    })
    const id = platform.say({
      user: owner,
      text: "look",
      file: { name: "../a b.txt", type: "text/plain", bytes: Buffer.from("héllo") },
    })
    await shown("Result: Added")
    expect(platform.shown[0]).toMatchObject({ to: owner, file: { name: "__a_b.txt", content: "héllo" } })
    expect(platform.reactions).toEqual([{ message: id, emoji: expect.stringMatching(/^(\+1|👍)$/u) }])

    const [rooms, people, made] = await Promise.all([
      chela.call("lookup_channel_destination", { channel: name, query: `#room-${teamRoom}` }),
      chela.call("lookup_channel_user", { channel: name, query: `USER-${staff}` }),
      chela.call("channel_room", { action: "create_room", channel: name, name: "incident", invites: [staff] }),
    ])
    expect([rooms.data, people.data]).toEqual([
      [{ id: teamRoom, name: `room-${teamRoom}` }],
      [{ id: staff, name: `user-${staff}` }],
    ])
    if (name === "telegram") expect(made.error).toContain("cannot do that on telegram")
    else expect(platform.rooms).toEqual([{ name: "incident", isPrivate: true, members: [staff] }])
  })
})
