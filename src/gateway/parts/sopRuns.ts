import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { isAtGate } from "../../../services/Sop.ts"
import { SopEngine } from "../../../services/SopEngine.ts"
import { type Result, SopStore } from "../../../services/SopStore.ts"
import { asOperator } from "../../cli/operator.ts"
import { Daemon } from "../../daemon/Daemon.ts"
import { apiOf, asStored, ById, Conflict, countParam, orProblem, Problem } from "../part.ts"

const person = "console:operator"

const Seen = Schema.Struct({
  visit: Schema.Number.annotations({
    description: "The run's `visit`, so that only the gate that was seen is approved.",
  }),
})

export const group = HttpApiGroup.make("sopRuns")
  .add(
    HttpApiEndpoint.get("list", "/sop/runs")
      .setUrlParams(Schema.Struct({ limit: countParam(1000, 50) }))
      .addSuccess(asStored("Every owner's runs: the active ones first, then the latest.")),
  )
  .add(HttpApiEndpoint.post("approve", "/sop/runs/:id/approve").setPath(ById).setPayload(Seen))
  .add(HttpApiEndpoint.post("cancel", "/sop/runs/:id/cancel").setPath(ById))
  .addError(Problem)
  .prefix("/api")

/** It waits only long enough to pass on a refusal. The run goes on in the daemon. */
const onRun = Effect.fnUntraced(function* (
  id: string,
  move: (engine: SopEngine["Type"]) => Result<unknown>,
  visit?: number,
) {
  const run = yield* (yield* SopStore).find(id)
  if (visit !== undefined && !(isAtGate(run) && run.visit === visit)) {
    return yield* Effect.fail(Conflict.make({ message: "The run is no longer at that gate." }))
  }
  const { drainFor, scope } = yield* Daemon
  const moved = asOperator(Effect.flatMap(SopEngine, move), { ...run.principal, approvals: "ask" })
  const moving = yield* Effect.forkIn(Effect.interruptible(drainFor(moved)), scope)
  yield* Effect.timeoutOption(Effect.interruptible(Fiber.join(moving)), "1 second")
}, orProblem)

export const routes = HttpApiBuilder.group(apiOf(group), "sopRuns", (handlers) =>
  handlers
    .handle("list", ({ urlParams }) => orProblem(Effect.flatMap(SopStore, (store) => store.list(urlParams))))
    .handle("approve", ({ path: { id }, payload }) =>
      onRun(id, (engine) => engine.approve(id, { person }), payload.visit),
    )
    .handle("cancel", ({ path: { id } }) => onRun(id, (engine) => engine.cancel(id, person))),
)
