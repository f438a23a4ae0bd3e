import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { historyOf, schedulesWhere } from "../../../layers/schedules/rows.ts"
import { storeOf } from "../../../layers/schedules/tables.ts"
import { Database } from "../../../layers/stores/Database.ts"
import { Scheduler } from "../../../services/Scheduler.ts"
import { asOperator } from "../../cli/operator.ts"
import { apiOf, ById, countParam, Invalid, NotFound, orProblem, Problem } from "../part.ts"
import { Schedule } from "../records.ts"

const Run = Schema.Struct({
  id: Schema.String,
  dueAt: Schema.Number,
  state: Schema.Literal("queued", "running", "ok", "unchanged", "failed", "blocked", "skipped"),
  durationMs: Schema.Number,
  output: Schema.String,
  delivery: Schema.Literal("none", "silent", "pending", "delivered", "failed"),
  deliveryError: Schema.String,
}).annotations({ identifier: "Run" })

export const group = HttpApiGroup.make("schedules")
  .add(HttpApiEndpoint.get("list", "/schedules").addSuccess(Schema.Array(Schedule)))
  .add(
    HttpApiEndpoint.get("runs", "/schedules/:id/runs")
      .setPath(ById)
      .setUrlParams(Schema.Struct({ limit: countParam(1000, 20) }))
      .addSuccess(Schema.Array(Run)),
  )
  .add(HttpApiEndpoint.post("run", "/schedules/:id/run").setPath(ById).addSuccess(Run))
  .add(
    HttpApiEndpoint.patch("enable", "/schedules/:id")
      .setPath(ById)
      .setPayload(Schema.Struct({ enabled: Schema.Boolean }))
      .addSuccess(Schedule),
  )
  .add(HttpApiEndpoint.del("remove", "/schedules/:id").setPath(ById).addSuccess(Schedule))
  .addError(Problem)
  .prefix("/api")

export const routes = HttpApiBuilder.group(apiOf(group), "schedules", (handlers) =>
  Effect.zipWith(Database, Scheduler, (database, scheduler) => {
    const { read } = storeOf(database)
    const asItsOwner = Effect.fnUntraced(function* <A>(
      id: string,
      action: Effect.Effect<A, { _tag: string; message: string }>,
    ) {
      const [found] = yield* schedulesWhere(read, "id = ?", [id])
      if (!found) return yield* Effect.fail(NotFound.make({ message: `There is no schedule ${id}.` }))
      return yield* Effect.mapError(asOperator(action, found.principal), (error) =>
        error._tag === "ScheduleError" ? Invalid.make({ message: error.message }) : error,
      )
    }, orProblem)
    return handlers
      .handle("list", () => orProblem(schedulesWhere(read, "state <> 'ended' ORDER BY next_at IS NULL, next_at, name")))
      .handle("runs", ({ path, urlParams }) => orProblem(historyOf(read, path.id, urlParams.limit)))
      .handle("run", ({ path: { id } }) => asItsOwner(id, scheduler.runNow(id)))
      .handle("enable", ({ path: { id }, payload }) =>
        asItsOwner(
          id,
          Effect.map(scheduler.update(id, payload), ({ schedule }) => schedule),
        ),
      )
      .handle("remove", ({ path: { id } }) => asItsOwner(id, scheduler.remove(id)))
  }),
)
