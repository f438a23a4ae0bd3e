import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { canvasStore } from "../../../layers/canvas/store.ts"
import { Viewers } from "../../../layers/canvas/Viewers.ts"
import { Database } from "../../../layers/stores/Database.ts"
import { EventStream, streamEvents } from "../events.ts"
import { apiOf, asStored, ById, orProblem, Problem } from "../part.ts"

const Evaluated = Schema.Union(
  Schema.Struct({ error: Schema.String }),
  Schema.Struct({ json: Schema.optional(Schema.String) }),
)

export const group = HttpApiGroup.make("canvas")
  .add(HttpApiEndpoint.get("list", "/canvases").addSuccess(asStored("Every owner's canvases, the latest first.")))
  .add(
    HttpApiEndpoint.get("show", "/canvases/drawing")
      .setUrlParams(Schema.Struct({ key: Schema.String }))
      .addSuccess(asStored("`type`, `content` and `version`, or null.")),
  )
  .add(HttpApiEndpoint.get("watch", "/canvases/stream").addSuccess(EventStream))
  .add(HttpApiEndpoint.post("settle", "/canvases/evals/:id").setPath(ById).setPayload(Evaluated))
  .addError(Problem)
  .prefix("/api")

export const routes = HttpApiBuilder.group(apiOf(group), "canvas", (handlers) =>
  Effect.zipWith(Effect.map(Database, canvasStore), Viewers, (store, viewers) =>
    handlers
      .handle("list", () => orProblem(store.list))
      .handle("show", ({ urlParams }) => orProblem(Effect.map(store.find(urlParams.key), (found) => found ?? null)))
      .handle("watch", ({ request }) =>
        streamEvents(request, (send) =>
          viewers.watch(send).pipe(
            Effect.andThen(() => send({ type: "following" })),
            Effect.andThen(Effect.interruptible(Effect.never)),
          ),
        ),
      )
      .handle("settle", ({ path, payload }) => viewers.settle(path.id, payload)),
  ),
)
