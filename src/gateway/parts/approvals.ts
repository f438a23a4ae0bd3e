import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Agent } from "../../../services/Agent.ts"
import { Principal } from "../../../services/Principal.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { apiOf, asStored, ById, Invalid, orProblem, Problem } from "../part.ts"
import { parkedFields, Scope } from "../records.ts"

const Parked = Schema.Struct(parkedFields).annotations({ identifier: "ParkedCall" })

const Verdict = Schema.Struct({
  answer: Schema.Literal("approve", "deny"),
  scope: Schema.optionalWith(Scope, { default: () => "once" }),
  by: Schema.optionalWith(Schema.NonEmptyString, { default: () => "operator" }),
})

const Tool = Schema.Struct({
  spec: asStored("The name, description, parameters, tier, needs and traits."),
  status: Schema.Literal("blocked", "disabled", "installed", "missing", "enabled"),
  reason: Schema.optional(Schema.String),
})

export const group = HttpApiGroup.make("approvals")
  .add(HttpApiEndpoint.get("list", "/approvals").addSuccess(Schema.Array(Parked)))
  .add(HttpApiEndpoint.post("answer", "/approvals/:id").setPath(ById).setPayload(Verdict).addSuccess(Parked))
  .add(
    HttpApiEndpoint.get("tools", "/tools")
      .setUrlParams(
        Schema.Struct({
          audience: Schema.optional(Principal.fields.audience),
          ...Principal.pick("catalog", "agent", "workspace").fields,
        }),
      )
      .addSuccess(Schema.Array(Tool)),
  )
  .addError(Problem)
  .prefix("/api")

const answer = Effect.fnUntraced(function* (id: string, verdict: typeof Verdict.Type) {
  const sessions = yield* Sessions
  const scopes =
    verdict.scope === "once" ? undefined : (yield* sessions.parked()).find((call) => call.id === id)?.scopes
  if (scopes?.includes(verdict.scope) === false) {
    return yield* Effect.fail(Invalid.make({ message: `This request takes the scopes ${scopes.join(", ")}.` }))
  }
  return yield* sessions.answer(id, { ...verdict, isOperator: true })
})

export const routes = HttpApiBuilder.group(apiOf(group), "approvals", (handlers) =>
  Effect.map(Sessions, (sessions) =>
    handlers
      .handle("list", () => orProblem(sessions.parked()))
      .handle("answer", ({ path, payload }) => orProblem(answer(path.id, payload)))
      .handle("tools", ({ urlParams }) => Agent.tools(urlParams)),
  ),
)
