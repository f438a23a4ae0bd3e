import { describe, expect, it } from "vitest"
import { discord } from "./platforms/discord.ts"
import { mattermost } from "./platforms/mattermost.ts"
import type { Platform } from "./platforms/Platform.ts"
import { slack } from "./platforms/slack.ts"
import { owner, staff, team, teamRoom } from "./team.ts"

const platforms: Record<string, () => Promise<Platform>> = { slack, discord, mattermost }

describe.each(Object.entries(platforms))("a post to %s", { timeout: 60_000 }, (name, start) => {
  it("is not repeated when its answer is lost, nor dropped for being like an earlier one", async () => {
    const { platform, shown } = await team(name, start)
    platform.hooks.afterPost = () => platform.shown.length === 1
    const thread = platform.say({ room: teamRoom, user: staff, text: "same" })
    await shown("Echo: same")
    platform.state.failures = 1
    for (const text of ["same", "last"]) platform.say({ room: teamRoom, user: staff, text, thread })
    await shown("Echo: last")
    expect(platform.shown.map(({ text }) => text.trim())).toEqual(["Echo: same", "Echo: same", "Echo: last"])
  })

  it("is not repeated when the daemon dies before it has recorded it", async () => {
    const { platform, shown, restart } = await team(name, start)
    platform.hooks.afterPost = () => (platform.shown.length === 1 ? new Promise(() => {}) : false)
    platform.say({ user: owner, text: "first" })
    await shown("Echo: first")
    await restart("SIGKILL")
    platform.say({ user: owner, text: "last" })
    await shown("Echo: last")
    expect(platform.shown.filter(({ text }) => text.includes("Echo: first"))).toHaveLength(1)
  })
})
