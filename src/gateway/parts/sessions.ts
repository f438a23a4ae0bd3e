import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { Principal } from "../../../services/Principal.ts"
import { deleteSession, releaseSession, resetSession } from "../../actors/upkeep.ts"
import { apiOf, ById, countParam, NotFound, orProblem, Problem } from "../part.ts"
import { JournalEvent, Receipt } from "../records.ts"

const Summary = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literal("conversation", "child", "calls"),
  title: Schema.String,
  ...Principal.pick("owner", "audience", "workspace", "plane").fields,
  createdAt: Schema.Number,
  updatedAt: Schema.Number,
}).annotations({ identifier: "Session" })

const Spent = Schema.Struct({
  inputTokens: Schema.Number,
  outputTokens: Schema.Number,
  cacheReadTokens: Schema.Number,
  cacheWriteTokens: Schema.Number,
  pricedUsd: Schema.Number,
  unpricedTokens: Schema.Number.annotations({ description: "Tokens whose cost is unknown, and not in `pricedUsd`." }),
})

export const group = HttpApiGroup.make("sessions")
  .add(
    HttpApiEndpoint.get("list", "/sessions")
      .setUrlParams(Schema.Struct({ limit: countParam(10_000, 50), owner: Schema.optional(Schema.String) }))
      .addSuccess(Schema.Array(Summary)),
  )
  .add(
    HttpApiEndpoint.get("show", "/sessions/:id")
      .setPath(ById)
      .addSuccess(Schema.Struct({ ...Summary.fields, spent: Spent, withSubagents: Spent })),
  )
  .add(
    HttpApiEndpoint.get("events", "/sessions/:id/events")
      .setPath(ById)
      .setUrlParams(Schema.Struct({ last: countParam(1_000_000, 1000) }))
      .addSuccess(Schema.Array(JournalEvent)),
  )
  .add(HttpApiEndpoint.get("receipts", "/sessions/:id/receipts").setPath(ById).addSuccess(Schema.Array(Receipt)))
  .add(HttpApiEndpoint.post("reset", "/sessions/:id/reset").setPath(ById))
  .add(HttpApiEndpoint.post("release", "/sessions/:id/release").setPath(ById))
  .add(HttpApiEndpoint.del("delete", "/sessions/:id").setPath(ById))
  .add(
    HttpApiEndpoint.get("spending", "/spending")
      .setUrlParams(Schema.Struct({ days: countParam(366, 30) }))
      .addSuccess(Schema.Array(Schema.Struct({ day: Schema.String, ...Spent.fields }))),
  )
  .addError(Problem)
  .prefix("/api")

/** The last so many days of the host's calendar, the oldest first. */
const noons = (days: number) => {
  const today = new Date()
  return Array.from(
    { length: days },
    (_, i) => new Date(today.getFullYear(), today.getMonth(), today.getDate() - days + 1 + i, 12),
  )
}

export const routes = HttpApiBuilder.group(apiOf(group), "sessions", (handlers) =>
  Effect.map(Journal, (journal) => {
    const existing = (id: string) =>
      Effect.flatMap(journal.find(id), (found) =>
        found ? Effect.succeed(found) : Effect.fail(NotFound.make({ message: `There is no session ${id}.` })),
      )
    const show = Effect.fnUntraced(function* (id: string) {
      const summary = yield* existing(id)
      return {
        ...summary,
        spent: yield* journal.spent({ session: id }),
        withSubagents: yield* journal.spent({ account: id }),
      }
    })
    const spentOn = (noon: Date) =>
      Effect.map(journal.spent({ dayAt: noon.getTime() }), (spent) => ({
        day: noon.toLocaleDateString("sv"),
        ...spent,
      }))
    return handlers
      .handle("list", ({ urlParams }) => orProblem(journal.list(urlParams)))
      .handle("show", ({ path }) => orProblem(show(path.id)))
      .handle("events", ({ path: { id }, urlParams }) =>
        orProblem(Effect.andThen(existing(id), journal.events(id, urlParams.last))),
      )
      .handle("receipts", ({ path }) => orProblem(journal.receipts(path.id)))
      .handle("reset", ({ path }) => orProblem(resetSession(path.id)))
      .handle("release", ({ path }) => orProblem(releaseSession(path.id)))
      .handle("delete", ({ path }) => orProblem(Effect.andThen(existing(path.id), deleteSession(path.id))))
      .handle("spending", ({ urlParams }) => orProblem(Effect.forEach(noons(urlParams.days), spentOn)))
  }),
)
