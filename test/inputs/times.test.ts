import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect, it } from "vitest"
import { nextAfter, parseDuration, upcoming, whenOf } from "../../layers/schedules/when.ts"
import { forAll, soup } from "../support/properties.ts"

const minute = 60_000
const now = Date.UTC(2030, 0, 1)
const minutes = fc.integer({ min: 2880, max: 3_000_000 }).map((count) => now + count * minute)
const zones = fc.constantFrom("UTC", "Europe/Paris", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe")
const wallTime = (at: number, timeZone: string) => new Date(at).toLocaleString("sv", { timeZone })

it("a duration is the sum of its parts, however they are spelt", () => {
  const units = {
    s: 1000,
    secs: 1000,
    min: minute,
    Minutes: minute,
    H: 60 * minute,
    hrs: 60 * minute,
    day: 1440 * minute,
  }
  const part = fc.tuple(
    fc.integer({ min: 1, max: 999 }),
    fc.constantFrom("", " ", "\u00a0"),
    fc.constantFrom(...Object.entries(units)),
  )
  const phrase = fc.tuple(
    fc.constantFrom("", "in ", "Every "),
    fc.array(part, { minLength: 1, maxLength: 12, size: "max" }),
    fc.constantFrom("", " ", ", ", " and "),
  )
  forAll(phrase, ([lead, parts, between]) => {
    const text = lead + parts.map(([count, gap, [name]]) => `${count}${gap}${name}`).join(between)
    expect(parseDuration(text)).toEqual(Either.right(parts.reduce((sum, [count, , [, ms]]) => sum + count * ms, 0)))
  })
})

it("a time with an offset is that instant, in any zone", () =>
  forAll(
    fc.tuple(minutes, fc.integer({ min: -48, max: 56 }), fc.constantFrom("T", " "), zones),
    ([at, quarters, mark, zone]) => {
      const offset = `${quarters < 0 ? "-" : "+"}${new Date(Math.abs(quarters) * 15 * minute).toJSON().slice(11, 16)}`
      const once = new Date(at + quarters * 15 * minute).toJSON().slice(0, 16).replace("T", mark) + offset
      expect(whenOf({ once }, zone, now, 60)).toMatchObject({ right: { at } })
    },
  ))

it("a time without an offset is when the zone's clocks show it", () =>
  forAll(
    fc.tuple(minutes, zones),
    ([at, zone]) => {
      const when = Either.getOrThrow(whenOf({ once: wallTime(at, zone) }, zone, now, 60))
      expect(wallTime(nextAfter(when, now)!, zone)).toBe(wallTime(at, zone))
    },
    200,
  ))

it("a cron expression comes at the first minute that fits it", () => {
  const some = (max: number) => fc.uniqueArray(fc.nat(max), { minLength: 1, maxLength: 3 })
  forAll(
    fc.tuple(minutes, some(59), some(23), some(7)),
    ([from, mins, hours, days]) => {
      const fits = (date: Date) =>
        mins.includes(date.getUTCMinutes()) &&
        hours.includes(date.getUTCHours()) &&
        days.some((day) => day % 7 === date.getUTCDay())
      let at = from + minute
      while (!fits(new Date(at))) at += minute
      const cron = `${mins.join()} ${hours.join(", ")}\t* *  ${days.join()}`
      expect(nextAfter(Either.getOrThrow(whenOf({ cron }, "UTC", from, 60)), from)).toBe(at)
    },
    100,
  )
})

it("a daily time comes once a day, across a change of the clocks", () => {
  const starts = fc
    .constantFrom("03-08", "03-29", "04-04", "10-03", "10-25", "11-01")
    .map((day) => Date.parse(`2030-${day}T00:00Z`))
  forAll(
    fc.tuple(starts, zones, fc.nat(59), fc.nat(3)),
    ([from, zone, min, hour]) => {
      const when = { kind: "cron", expression: `${min} ${hour} * * *`, zone } as const
      const days = upcoming(when, nextAfter(when, from), 5).map((at) => Date.parse(wallTime(at, zone).slice(0, 10)))
      expect(days.map((day) => (day - days[0]!) / (1440 * minute))).toEqual([0, 1, 2, 3, 4])
    },
    100,
  )
})

it("any other text gives a time to come or a refusal", () => {
  const text = soup(
    "2030-02-28",
    "T",
    "25:00",
    "09:00",
    "+99:99",
    "Z",
    "* ",
    "*/",
    "0 ",
    "7",
    "-",
    "L",
    "#",
    "m",
    " ",
    "@daily",
    "TZ=",
    ".",
  )
  forAll(text, (typed) => {
    for (const timing of [{ once: typed }, { every: typed }, { cron: typed }]) {
      const when = whenOf(timing, "Europe/Paris", now, 60)
      if (Either.isRight(when)) expect(nextAfter(when.right, now)).toBeGreaterThan(now)
      else expect(when.left._tag).toBe("ScheduleError")
    }
  })
})

it("a phrase of over 500 characters is refused", () =>
  expect(whenOf({ once: "1h ".repeat(200) }, "UTC", now, 60)).toMatchObject({
    left: { message: "A time has at most 500 characters." },
  }))
