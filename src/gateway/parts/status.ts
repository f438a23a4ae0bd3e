import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { version } from "../../../layers/version.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { Daemon, Health } from "../../daemon/Daemon.ts"
import { exposition } from "../../daemon/metrics.ts"
import { apiOf, orProblem, Problem } from "../part.ts"

const Status = Schema.Struct({
  state: Schema.Literal("ok", "degraded", "stopping"),
  version: Schema.String,
  pid: Schema.Number,
  startedAt: Schema.Number,
  memoryBytes: Schema.Number,
  residents: Schema.Record({ key: Schema.String, value: Health }),
})
export type Status = typeof Status.Type

export const group = HttpApiGroup.make("status")
  .add(HttpApiEndpoint.get("health", "/api/health").addSuccess(Status))
  .add(HttpApiEndpoint.post("stop", "/api/stop"))
  .add(
    HttpApiEndpoint.get("metrics", "/metrics").addSuccess(
      HttpApiSchema.Text({ contentType: "text/plain; version=0.0.4" }),
    ),
  )
  .addError(Problem)

const statusOf = ({ health, startedAt, isStopping }: Daemon["Type"]): Status => ({
  state: isStopping() ? "stopping" : [...health.values()].some(({ state }) => state === "failing") ? "degraded" : "ok",
  version,
  pid: process.pid,
  startedAt,
  memoryBytes: process.memoryUsage.rss(),
  residents: Object.fromEntries(health),
})

export const routes = HttpApiBuilder.group(apiOf(group), "status", (handlers) =>
  Effect.zipWith(Daemon, Sessions, (daemon, sessions) =>
    handlers
      .handle("health", () => Effect.sync(() => statusOf(daemon)))
      .handle("stop", () => Effect.sync(daemon.stop))
      .handle("metrics", () =>
        orProblem(Effect.map(sessions.parked(), ({ length }) => exposition(daemon.health, length))),
      ),
  ),
)
