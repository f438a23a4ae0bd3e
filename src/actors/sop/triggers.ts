import type { Sop } from "../../../services/Sop.ts"
import { holds } from "../../../services/SopCondition.ts"
import type { SopEvent } from "../../../services/SopEngine.ts"
import { valueIn } from "./machine.ts"

type Trigger = Sop["triggers"][number]

/** ZeroClaw's `/sop/deploy` and the gateway's `/api/webhooks/deploy` name the same route. */
const lastSegment = (path: string) => path.split("/").findLast(Boolean)

const names = (trigger: Trigger, event: SopEvent) => {
  switch (event.type) {
    case "cron":
      return trigger["expression"] === event.expression
    case "webhook":
      return lastSegment(String(trigger["path"])) === lastSegment(event.path)
    case "channel":
      return trigger["channel"] === event.channel && (trigger["alias"] ?? event.alias) === event.alias
    case "filesystem": {
      const { path, events } = trigger
      return path === event.watched && (!Array.isArray(events) || events.length === 0 || events.includes(event.change))
    }
  }
}

export const isTriggeredBy = ({ triggers }: Sop, event: SopEvent): boolean =>
  triggers.some((trigger) => {
    const { type, condition } = trigger
    const data = event.payload === undefined ? undefined : valueIn(event.payload)
    return type === event.type && names(trigger, event) && holds(typeof condition === "string" ? condition : "", data)
  })
