import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Scheduler } from "../../../services/Scheduler.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { commandsOf, gates, listResult, savedResult } from "./shared.ts"

const { optional } = Schema

export default Tool.make({
  name: "schedule",
  description: "Schedule and manage shell commands. Their output is kept in the history, and not delivered.",
  input: Schema.Struct({
    action: Schema.Literal("create", "add", "once", "list", "get", "cancel", "remove", "pause", "resume"),
    command: optional(Text),
    expression: optional(described(Text, "Cron")),
    delay: optional(described(Text, "Such as 30m")),
    run_at: optional(described(Text, "An ISO time")),
    id: optional(Text),
  }),
  needs: [Scheduler],
  gates,
  readOnly: ({ action }) => action === "list" || action === "get",
  commands: commandsOf,
  run: ({ action, command, expression, delay, run_at, id }) =>
    Effect.gen(function* () {
      const scheduler = yield* Scheduler
      if (action === "list") return listResult(yield* scheduler.list())
      if (action === "create" || action === "add" || action === "once") {
        const [text, ...others] = [expression, delay, run_at].filter((each) => each !== undefined)
        if (!command || !text || others.length > 0)
          return yield* Tool.fail("Give a command, and one of expression, delay and run_at.")
        if (action === "once" && expression) return yield* Tool.fail("To run it once, give delay or run_at.")
        return savedResult(
          yield* scheduler.add({ command, timing: expression ? { cron: text } : { once: text }, deliver: "nowhere" }),
        )
      }
      if (id === undefined) return yield* Tool.fail(`To ${action} a schedule, give its id.`)
      if (action === "get") return listResult([yield* scheduler.get(id)])
      if (action === "cancel" || action === "remove") return `${(yield* scheduler.remove(id)).name} is removed.`
      return savedResult(yield* scheduler.update(id, { enabled: action === "resume" }))
    }),
})
