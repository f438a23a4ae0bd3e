import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { nextAfter, upcoming, whenOf } from "../../layers/schedules/when.ts"
import { timeIn, type Timing } from "../../services/Scheduler.ts"

const zone = "America/New_York"
const times = (timing: Timing, from: string, count: number) => {
  const when = Either.getOrThrow(whenOf(timing, zone, Date.parse(from), 60))
  return upcoming(when, nextAfter(when, Date.parse(from)), count)
}
const local = (timing: Timing, from: string) => times(timing, from, 3).map((at) => timeIn(zone, at).slice(9))

describe("a schedule across New York's clock changes", () => {
  it.each([
    ["30 1 * * *", "2027-03-13", ["03-13 01:30", "03-14 01:30", "03-15 01:30"]],
    ["30 2 * * *", "2027-03-13", ["03-13 02:30", "03-14 03:30", "03-15 02:30"]],
    ["0 9 * * *", "2027-03-13", ["03-13 09:00", "03-14 09:00", "03-15 09:00"]],
    ["30 1 * * *", "2027-11-06", ["11-06 01:30", "11-07 01:30", "11-08 01:30"]],
    ["30 2 * * *", "2027-11-06", ["11-06 02:30", "11-07 02:30", "11-08 02:30"]],
    ["0 9 * * *", "2027-11-06", ["11-06 09:00", "11-07 09:00", "11-08 09:00"]],
  ])("runs %s once a day from %s", (cron, day, expected) => {
    expect(local({ cron }, `${day}T05:00Z`)).toEqual(expected)
  })

  it("does not run 01:30 again when it is claimed late, in the repeated hour", () => {
    const next = nextAfter(
      { kind: "cron", expression: "30 1 * * *", zone },
      Date.parse("2027-11-07T06:10Z"),
      Date.parse("2027-11-07T05:30Z"),
    )
    expect(timeIn(zone, next ?? 0)).toBe("Mon 2027-11-08 01:30")
  })

  it.each(["2027-03-14T04:00Z", "2027-11-07T02:00Z"])("counts an interval in elapsed time from %s", (from) => {
    expect(times({ every: "2h" }, from, 3).map((at) => (at - Date.parse(from)) / 3_600_000)).toEqual([2, 4, 6])
  })
})

describe("a timing as people write it", () => {
  const now = "2027-01-04T12:00Z"
  it.each([
    [{ once: "in 1 hour 30 minutes" }, "2027-01-04T13:30Z"],
    [{ once: "1.5H" }, "2027-01-04T13:30Z"],
    [{ once: "2027-01-05 09:00" }, "2027-01-05T14:00Z"],
    [{ once: "2027-01-05T09:00:00+05:30" }, "2027-01-05T03:30Z"],
    [{ cron: " CRON_TZ=Asia/Tokyo 0 9 * * SUN " }, "2027-01-10T00:00Z"],
    [{ cron: "0 9 * * 7" }, "2027-01-10T14:00Z"],
    [{ cron: "@daily" }, "2027-01-05T05:00Z"],
  ])("reads %j", (timing, expected) => expect(times(timing, now, 1)).toEqual([Date.parse(expected)]))

  it.each([
    [{ once: "30" }, "no duration"],
    [{ once: "2 months" }, "no duration"],
    [{ once: "2027-02-30T09:00" }, "no time"],
    [{ once: "2020-01-01T09:00" }, "has passed"],
    [{ cron: "0 9 30 2 *" }, "never comes"],
    [{ cron: "0 25 * * *" }, "no cron expression"],
    [{ cron: "* * * * * *" }, "60 s apart"],
    [{ every: "5s" }, "60 s apart"],
    [{ cron: "0 9 * * *", zone: "Mars/Olympus" }, "no time zone"],
  ])("refuses %j", (timing, why) => {
    expect(Either.getOrThrow(Either.flip(whenOf(timing, zone, Date.parse(now), 60))).message).toContain(why)
  })
})
