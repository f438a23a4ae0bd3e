import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { isAbsolute } from "node:path"
import { Agent } from "../../../services/Agent.ts"
import { newId } from "../../../services/Id.ts"
import { ModelChoice } from "../../../services/Models.ts"
import { Principal } from "../../../services/Principal.ts"
import { Redactor } from "../../../services/Redactor.ts"
import { SessionEvents } from "../../../services/SessionEvents.ts"
import { Answer, TurnSetup } from "../../../services/Turn.ts"
import { Daemon } from "../../daemon/Daemon.ts"
import { EventStream, type Send, streamEvents } from "../events.ts"
import { apiOf, ById, orProblem, Problem, Unavailable } from "../part.ts"

const Prompt = Schema.Struct({
  text: Schema.String,
  session: Schema.optional(Schema.String),
  images: Schema.optional(Schema.Array(Schema.Struct({ mediaType: Schema.String, data: Schema.String }))),
  ...ModelChoice.fields,
  ...TurnSetup.pick("instructions", "schema", "awaitChildren").fields,
  ...Principal.pick("agent", "plane", "catalog", "onlyTools", "searchPath").fields,
  owner: Schema.optional(Principal.fields.owner),
  audience: Schema.optional(Principal.fields.audience),
  workspace: Schema.optional(
    Schema.String.pipe(Schema.filter((path) => isAbsolute(path) || "must be an absolute path")),
  ),
  approvals: Schema.optional(Schema.Literal("ask", "unattended")),
  asBefore: Schema.optional(Schema.Boolean).annotations({
    description: "The model, `agent`, `catalog` and `onlyTools` that are not given stay those of the last prompt.",
  }),
  detached: Schema.optional(Schema.Boolean).annotations({ description: "The turn goes on if the client goes away." }),
}).annotations({ identifier: "Prompt", parseOptions: { onExcessProperty: "error" } })
export type Prompt = typeof Prompt.Type

const Taken = Schema.Struct({ taken: Schema.Boolean.annotations({ description: "False when no turn was running." }) })

export const group = HttpApiGroup.make("turns")
  .add(HttpApiEndpoint.post("prompt", "/prompts").setPayload(Prompt).addSuccess(Answer))
  .add(HttpApiEndpoint.post("stream", "/prompts/stream").setPayload(Prompt).addSuccess(EventStream))
  .add(HttpApiEndpoint.get("follow", "/sessions/:id/stream").setPath(ById).addSuccess(EventStream))
  .add(
    HttpApiEndpoint.post("steer", "/sessions/:id/steer")
      .setPath(ById)
      .setPayload(Schema.Struct({ text: Schema.NonEmptyString }))
      .addSuccess(Taken),
  )
  .add(HttpApiEndpoint.post("cancel", "/sessions/:id/cancel").setPath(ById).addSuccess(Taken))
  .addError(Problem)
  .prefix("/api")

const run = Effect.fnUntraced(function* ({ text, detached, session = newId("s"), ...options }: Prompt, send?: Send) {
  const daemon = yield* Daemon
  if (daemon.isStopping()) return yield* Effect.fail(Unavailable.make({ message: "The daemon is stopping." }))
  if (send) {
    yield* (yield* SessionEvents).subscribe(session, (event) => {
      if (event.type === "parked" && event.call.sessionId !== session) send(event)
    })
  }
  // Only a client that goes away cancels the turn. When the daemon does, a parked call must stay parked.
  const turn = yield* Effect.forkDaemon(Effect.interruptible(Agent.run(text, { ...options, session, onEvent: send })))
  return yield* Effect.onInterrupt(Effect.flatten(Fiber.await(turn)), () =>
    detached || daemon.isStopping() ? Effect.void : Fiber.interrupt(turn),
  )
}, Effect.scoped)

/** In a cluster, the last events of a session that is moving can be lost. The answer must not be. */
const runToAnswer = (prompt: Prompt, send: Send) =>
  Effect.suspend(() => {
    let isAnswered = false
    const watched: Send = (event) => {
      isAnswered ||= event.type === "answer"
      send(event)
    }
    return Effect.map(run(prompt, watched), (answer) => {
      const last = { type: "answer", answer }
      if (!isAnswered) send(last)
    })
  })

const taken = (wasTaken: boolean) => ({ taken: wasTaken })

export const routes = HttpApiBuilder.group(apiOf(group), "turns", (handlers) =>
  handlers
    .handle("prompt", ({ payload }) => orProblem(Effect.interruptible(run(payload))))
    .handle("stream", ({ payload, request }) =>
      streamEvents(request, (send) =>
        Effect.catchAll(runToAnswer(payload, send), (failure) =>
          Effect.map(Redactor, ({ redact }) => {
            const reason = "reason" in failure ? failure.reason : undefined
            const event = { type: "error", error: { _tag: failure._tag, reason, message: redact(failure.message) } }
            send(event)
          }),
        ),
      ),
    )
    .handle("follow", ({ path, request }) =>
      streamEvents(request, (send) =>
        Effect.flatMap(SessionEvents, (events) => events.subscribe(path.id, send)).pipe(
          Effect.andThen(() => send({ type: "following" })),
          Effect.andThen(Effect.never),
        ),
      ),
    )
    .handle("steer", ({ path, payload }) => orProblem(Effect.map(Agent.steer(path.id, payload.text), taken)))
    .handle("cancel", ({ path }) => orProblem(Effect.map(Agent.cancel(path.id), taken))),
)
