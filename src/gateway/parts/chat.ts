import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ModelChoice } from "../../../services/Models.ts"
import { describeModel, readyModels } from "../../chat/models.ts"
import { undoTurn } from "../../chat/undo.ts"
import { apiOf, asStored, ById, orProblem, Problem } from "../part.ts"

export const group = HttpApiGroup.make("chat")
  .add(HttpApiEndpoint.get("models", "/models").addSuccess(Schema.Array(Schema.String)))
  .add(
    HttpApiEndpoint.post("resolve", "/models/resolve")
      .setPayload(ModelChoice)
      .addSuccess(Schema.Struct({ name: Schema.String, contextWindow: Schema.optional(Schema.Number) })),
  )
  .add(
    HttpApiEndpoint.post("undo", "/sessions/:id/undo")
      .setPath(ById)
      .addSuccess(asStored("`applied` and the `files`, or null when there is no edit to undo.")),
  )
  .addError(Problem)
  .prefix("/api")

export const routes = HttpApiBuilder.group(apiOf(group), "chat", (handlers) =>
  handlers
    .handle("models", () => readyModels)
    .handle("resolve", ({ payload }) => orProblem(describeModel(payload)))
    .handle("undo", ({ path }) =>
      orProblem(
        Effect.map(
          undoTurn({ of: { session: path.id }, changed: "refuse", dryRun: false }),
          (undone) => undone ?? null,
        ),
      ),
    ),
)
