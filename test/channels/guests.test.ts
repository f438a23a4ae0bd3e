import { expect, it } from "vitest"
import { makeGuestLimit } from "../../layers/channels/desk/guests.ts"
import { slack } from "./platforms/slack.ts"
import { publicRoom, staff, stranger, team } from "./team.ts"

it("counts each guest and all guests over the last hour, and nobody who is listed", () => {
  const limit = makeGuestLimit()
  const settings = { users: { ada: "public", "*": "public" }, guest_messages_per_hour: 1 } as const
  const place = { channel: "slack", room: "r", isDirect: false } as const
  const may = (user: string, key: string, now = 0) => limit(settings, { place, user }, `${user} ${key}`, now)
  expect([may("g", "1"), may("g", "1"), may("g", "2")]).toEqual([true, true, false])
  expect(Array.from({ length: 10 }, (_, n) => may(`g${n}`, "1"))).toEqual([...Array(9).fill(true), false])
  expect([may("ada", "1"), may("ada", "2")]).toEqual([true, true])
  expect([may("g", "3", 3_599_999), may("g", "3", 3_600_000)]).toEqual([false, true])
})

it("answers twenty of a guest's messages by default, and says so once", async () => {
  const { platform, model, shown } = await team("slack", slack, { hasGuests: true })
  for (let n = 0; n < 25; n++) platform.say({ room: publicRoom, user: stranger, text: `guest ${n}.` })
  platform.say({ room: publicRoom, user: staff, text: "listed" })
  await Promise.all(Array.from({ length: 20 }, (_, n) => shown(`Echo: guest ${n}\\.`)))
  await Promise.all([shown("Echo: listed"), shown("only so many")])
  expect(model.requests).toHaveLength(21)
  expect(platform.shown).toHaveLength(22)
})
