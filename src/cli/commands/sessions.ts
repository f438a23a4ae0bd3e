import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { Journal, type JournalEvent } from "../../../services/Journal.ts"
import { command, type Group } from "../command.ts"
import { Failed } from "../failures.ts"
import { host } from "../host.ts"
import { json, limit } from "../options.ts"
import { localTime, oneLine, report, table } from "../output.ts"
import { undo } from "./undo.ts"

const id = Args.text({ name: "ID" })

const existing = Effect.fnUntraced(function* (sessionId: string) {
  const found = yield* (yield* Journal).find(sessionId)
  return found ?? (yield* new Failed({ message: `There is no session "${sessionId}". See "chela sessions list".` }))
})

const list = command("List conversations, the latest first", { limit: limit(20), json }, (flags) =>
  Effect.gen(function* () {
    const sessions = yield* (yield* Journal).list({ limit: flags.limit })
    const rows = sessions.map((each) => [each.id, localTime(each.updatedAt), each.owner, each.audience, each.title])
    yield* report(flags.json, sessions, () =>
      rows.length === 0
        ? "There are no sessions yet."
        : table([["ID", "UPDATED", "OWNER", "AUDIENCE", "TITLE"], ...rows]),
    )
  }).pipe(Effect.provide(host())),
)

const linesOf = (event: JournalEvent): ReadonlyArray<string> => {
  switch (event.type) {
    case "user":
      return [`\n${event.by ?? "user"}: ${event.message.text}`]
    case "assistant": {
      const { text, calls } = event.message
      const called = calls.map((call) => `> ${oneLine(`${call.name} ${call.arguments}`, 200)}`)
      return text === "" ? called : [`agent: ${text}`, ...called]
    }
    case "result":
      return [`  ${oneLine(event.message.text, 200)}`]
    case "ended":
      return event.reason === "completed" ? [] : [`[The turn ended: ${event.reason}]`]
    default:
      return []
  }
}

const show = command("Print a session's history; with --json, its whole journal", { id, json }, (flags) =>
  Effect.gen(function* () {
    const session = yield* existing(flags.id)
    const events = yield* (yield* Journal).events(flags.id)
    yield* report(flags.json, { ...session, events }, () => events.flatMap(linesOf).join("\n").trim())
  }).pipe(Effect.provide(host())),
)

export default { commands: { list, show, undo }, byDefault: "list" } satisfies Group
