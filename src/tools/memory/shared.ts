import * as Schema from "effect/Schema"
import { isRealDay } from "../../../services/calendar.ts"
import type { Gate } from "../../../services/ToolSpec.ts"

export const gates: ReadonlyArray<Gate> = [{ key: "memory.enabled", byDefault: true }]

const rfc3339 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

/** A time with no zone is in UTC. */
const millisOf = (text: string, timeOfDay: string) => {
  const [, day = "", time = timeOfDay, zone = "Z"] = rfc3339.exec(text.trim()) ?? []
  return isRealDay(day) ? Date.parse(`${day}T${time}${zone}`) : Number.NaN
}

const instant = (timeOfDay: string) =>
  Schema.transform(
    Schema.String.pipe(
      Schema.filter(
        (text) =>
          !Number.isNaN(millisOf(text, timeOfDay)) || "Expected a time such as 2025-01-31 or 2025-01-31T09:00:00Z",
        { jsonSchema: {} },
      ),
    ),
    Schema.Number,
    { decode: (text) => millisOf(text, timeOfDay), encode: (millis) => new Date(millis).toISOString() },
  )

/** A bare date covers its whole day. */
export const period = {
  since: Schema.optional(instant("00:00")).annotations({ description: "RFC 3339" }),
  until: Schema.optional(instant("23:59:59.999")),
}
