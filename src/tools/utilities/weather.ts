import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { weatherConfig } from "../../../services/config/requests.ts"
import { Http } from "../../../services/Http.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { at, connect, maybe, MaybeText } from "../kit/api.ts"
import { settingsOf } from "../kit/settings.ts"

const { String: Figure, Struct, Array: List } = Schema
const Words = maybe(List(Struct({ value: Schema.String })))
const Current = Struct({
  temp_C: Figure,
  temp_F: Figure,
  FeelsLikeC: MaybeText,
  FeelsLikeF: MaybeText,
  humidity: MaybeText,
  windspeedKmph: MaybeText,
  windspeedMiles: MaybeText,
  winddir16Point: MaybeText,
  weatherDesc: Words,
})
const Day = Struct({
  date: Schema.String,
  mintempC: Figure,
  maxtempC: Figure,
  mintempF: Figure,
  maxtempF: Figure,
  hourly: maybe(List(Struct({ chanceofrain: MaybeText, weatherDesc: Words }))),
})
const Report = Struct({
  current_condition: Schema.NonEmptyArray(Current),
  nearest_area: maybe(List(Struct({ areaName: Words, region: Words, country: Words }))),
  weather: maybe(List(Day)),
})

const units = {
  metric: { scale: "C", wind: "windspeedKmph", speed: "km/h" },
  imperial: { scale: "F", wind: "windspeedMiles", speed: "mph" },
} as const
type Units = (typeof units)[keyof typeof units]

const said = (words: ReadonlyArray<{ readonly value: string }> | undefined) => words?.[0]?.value.trim()
const listed = (...parts: ReadonlyArray<string | false | undefined>) => parts.filter(Boolean).join(", ")

const describeNow = (now: typeof Current.Type, { scale, wind, speed }: Units) =>
  listed(
    said(now.weatherDesc),
    `${now[`temp_${scale}`]}°${scale}`,
    now[`FeelsLike${scale}`] && `feels like ${now[`FeelsLike${scale}`]}°${scale}`,
    now.humidity && `humidity ${now.humidity}%`,
    now[wind] && `wind ${now[wind]} ${speed} ${now.winddir16Point ?? ""}`.trim(),
  )

const describeDay = ({ hourly = [], ...day }: typeof Day.Type, { scale }: Units) => {
  const chances = hourly.flatMap(({ chanceofrain }) => (chanceofrain ? Number(chanceofrain) : []))
  return `${day.date}: ${listed(
    said(hourly[hourly.length >> 1]?.weatherDesc),
    `${day[`mintemp${scale}`]} to ${day[`maxtemp${scale}`]}°${scale}`,
    chances.length > 0 && `chance of rain up to ${Math.max(...chances)}%`,
  )}`
}

export default Tool.make({
  name: "weather",
  description: "The current weather and the forecast for a place.",
  input: Schema.Struct({
    location: described(Text, "A city, an airport code, or latitude,longitude"),
    units: Schema.optional(Schema.Literal("metric", "imperial")),
    days: Schema.optional(described(Whole(0, 3), "Days of forecast, from today. Default: 1")),
  }),
  needs: [AgentConfig, Http],
  readOnly: true,
  run: ({ location, units: system = "metric", days = 1 }) =>
    Effect.gen(function* () {
      const api = yield* connect({
        name: "wttr.in",
        tool: "weather",
        base: (yield* settingsOf(weatherConfig)).base_url,
      })
      const report = yield* Effect.catchIf(
        api.read(Report, at`/${location.trim()}`, { query: { format: "j1" }, timeoutMs: 15_000 }),
        (error) => "status" in error && error.status === 404,
        () => Tool.fail(`No place called "${location}" was found. Try a nearby city, or coordinates.`),
      )
      const area = report.nearest_area?.[0]
      const place = listed(said(area?.areaName), said(area?.region), said(area?.country)) || location
      const forecast = (report.weather ?? []).slice(0, days).map((day) => describeDay(day, units[system]))
      return [place, `Now: ${describeNow(report.current_condition[0], units[system])}`, ...forecast].join("\n")
    }),
})
